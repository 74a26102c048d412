//! Reading a `postgres://` URL. No message from here quotes any of it that could be a password.

use std::str::FromStr;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode, TargetSessionAttrs};
use tokio_rustls::rustls::pki_types::CertificateDer;

use super::errors::describe;
use crate::common::tls::{self, Proof};

const SCHEMES: [&str; 2] = ["postgres://", "postgresql://"];

pub fn is_postgres_url(text: &str) -> bool {
    SCHEMES.iter().any(|scheme| text.starts_with(scheme))
}

pub struct Url {
    /// One for each host, so that each can be given its own time to answer.
    pub hosts: Vec<Config>,
    pub proof: Proof,
    pub trusted: Vec<CertificateDer<'static>>,
}

impl FromStr for Url {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let rest = SCHEMES.iter().find_map(|scheme| text.strip_prefix(scheme));
        let rest = rest.ok_or("it must start with postgres://")?;
        let (credentials, rest) = rest.split_at(rest.find('@').map_or(0, |at| at + 1));
        if rest.contains('@') || credentials.contains('?') {
            return Err("write @ as %40 and ? as %3F in a user name or a password".into());
        }
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (hosts, database) = rest.split_once('/').unwrap_or((rest, ""));

        let (mut mode, mut roots, mut options) = (None, None, Vec::new());
        for option in query.split('&').filter(|option| !option.is_empty()) {
            match option.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value),
                Some(("sslrootcert", value)) => {
                    roots = Some(percent_decode_str(value).decode_utf8_lossy())
                }
                _ => options.push(option),
            }
        }
        let (mode, proof) = match (mode, roots.as_deref()) {
            (Some("disable"), _) => (SslMode::Disable, Proof::None),
            (Some("verify-full"), _) | (None, Some(_)) => (SslMode::Require, Proof::SignedForName),
            (Some("verify-ca" | "require"), None | Some("system"))
                if mode == Some("verify-ca") || roots.is_some() =>
            {
                return Err("the system's roots sign for anybody, so use sslmode=verify-full with them, or name a file in sslrootcert".into());
            }
            (Some("verify-ca" | "require"), Some(_)) => (SslMode::Require, Proof::Signed),
            (Some("require"), None) => (SslMode::Require, Proof::None),
            (Some("prefer") | None, _) => (SslMode::Prefer, Proof::None),
            _ => {
                return Err(
                    "sslmode takes disable, prefer, require, verify-ca or verify-full".into()
                );
            }
        };

        let host = |host| {
            let one = format!("postgres://{credentials}{host}/{database}?{}", options.join("&"));
            let mut config = Config::from_str(&one).map_err(|error| describe(&error))?;
            if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
                return Err(
                    "it names no host; write postgres://USER:PASSWORD@HOST/DATABASE".to_owned()
                );
            }
            if config.get_application_name().is_none() {
                config.application_name("snakepit");
            }
            config.ssl_mode(mode).target_session_attrs(TargetSessionAttrs::ReadWrite);
            Ok(config)
        };
        Ok(Self {
            hosts: hosts.split(',').map(host).collect::<Result<_, _>>()?,
            proof,
            trusted: match (proof, roots.as_deref()) {
                (Proof::None, _) => Vec::new(),
                (_, None | Some("system")) => tls::system_roots(),
                (_, Some(file)) => certificates(file)?,
            },
        })
    }
}

fn certificates(file: &str) -> Result<Vec<CertificateDer<'static>>, String> {
    let text =
        tls::read_pem(file.as_ref()).map_err(|error| format!("sslrootcert {file:?}: {error}"))?;
    tls::certificates(text.as_bytes())
        .map_err(|_| format!("sslrootcert {file:?} holds no certificate in PEM format"))
}

/// A host and its port, for messages.
pub fn place(config: &Config) -> String {
    let host = match config.get_hosts().first() {
        Some(Host::Tcp(name)) => name.escape_debug().to_string(),
        #[cfg(unix)]
        Some(Host::Unix(folder)) => format!("{folder:?}"),
        None => config.get_hostaddrs().iter().map(ToString::to_string).collect(),
    };
    format!("{host}:{}", config.get_ports().first().unwrap_or(&5432))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_host_gets_the_credentials_the_database_and_the_options() {
        let url: Url = "postgresql://ada:p%40ss/,:word@one,[::1]:6000/games?application_name=x"
            .parse()
            .unwrap();
        assert_eq!(url.hosts.iter().map(place).collect::<Vec<_>>(), ["one:5432", "::1:6000"]);
        for host in &url.hosts {
            assert_eq!(host.get_password(), Some(&b"p@ss/,:word"[..]));
            assert_eq!(
                (host.get_dbname(), host.get_application_name()),
                (Some("games"), Some("x"))
            );
            assert_eq!(host.get_target_session_attrs(), TargetSessionAttrs::ReadWrite);
        }
    }

    #[test]
    fn sslmode_decides_what_is_proved() {
        for (query, mode, proof) in [
            ("", SslMode::Prefer, Proof::None),
            ("sslmode=disable", SslMode::Disable, Proof::None),
            ("sslmode=require", SslMode::Require, Proof::None),
            ("sslmode=verify-full", SslMode::Require, Proof::SignedForName),
            ("sslrootcert=system", SslMode::Require, Proof::SignedForName),
        ] {
            let url: Url = format!("postgres://host/games?{query}").parse().unwrap();
            assert_eq!((url.hosts[0].get_ssl_mode(), url.proof), (mode, proof), "{query}");
        }
    }

    #[test]
    fn a_bad_url_is_refused_with_its_cause_and_without_its_password() {
        for (url, cause) in [
            ("postgres://ada:hunter@2@host/games", "%40"),
            ("postgres://host/games?password=x@hunter", "%40"),
            ("postgres://ada:hunter/games", "port"),
            ("postgres://ada:hunter@/games", "no host"),
            ("postgres://ada:hunter@host/games?sslmode=yes", "sslmode takes"),
            ("postgres://ada:hunter@host/games?sslmode=verify-ca", "verify-full"),
            ("postgres://ada:hunter@host/games?sslrootcert=missing.pem", "missing.pem"),
            ("postgres://ada:hunter@host/games?colour=red", "colour"),
            ("mysql://ada:hunter@host/games", "postgres://"),
        ] {
            let refusal = url.parse::<Url>().err().unwrap();
            assert!(refusal.contains(cause) && !refusal.contains("hunter"), "{url}: {refusal}");
        }
    }
}
