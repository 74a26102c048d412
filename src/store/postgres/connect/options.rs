//! The options of a `postgres://` URL and of the `PG` variables. Those that `tokio_postgres` does
//! not know are taken out, and it parses the rest. No message from here quotes a value.

use std::collections::BTreeMap;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tokio_postgres::Config;
use tokio_postgres::config::TargetSessionAttrs;

use super::host::{DEFAULT_PORT, Host};
use crate::store::postgres::errors::describe;

const ESCAPE: &str = "write @ as %40, ? as %3F and & as %26 in a name or a password";

/// The variables, and the option that each stands for.
const VARIABLES: [(&str, &str); 14] = [
    ("PGAPPNAME", "application_name"),
    ("PGCHANNELBINDING", "channel_binding"),
    ("PGCONNECT_TIMEOUT", "connect_timeout"),
    ("PGDATABASE", "dbname"),
    ("PGOPTIONS", "options"),
    ("PGPASSFILE", "passfile"),
    ("PGPASSWORD", "password"),
    ("PGSSLCERT", "sslcert"),
    ("PGSSLCRL", "sslcrl"),
    ("PGSSLKEY", "sslkey"),
    ("PGSSLMODE", "sslmode"),
    ("PGSSLNEGOTIATION", "sslnegotiation"),
    ("PGSSLROOTCERT", "sslrootcert"),
    ("PGUSER", "user"),
];
/// These count only if the URL has no host before its `?`.
const HOST_VARIABLES: [(&str, &str); 2] = [("PGHOST", "host"), ("PGPORT", "port")];
/// Ignoring one of these could mean another database, or less security, than was asked for.
const REFUSED: [&str; 7] = [
    "PGHOSTADDR",
    "PGREQUIREAUTH",
    "PGREQUIREPEER",
    "PGREQUIRESSL",
    "PGSERVICE",
    "PGSSLCRLDIR",
    "PGSSLMINPROTOCOLVERSION",
];
/// The keepalives come sooner than a NAT or a firewall forgets an idle connection.
const DEFAULTS: [(&str, &str); 4] = [
    ("application_name", "snakepit"),
    ("keepalives_idle", "15"),
    ("keepalives_interval", "5"),
    ("keepalives_retries", "3"),
];

pub fn is_postgres_url(text: &str) -> bool {
    ["postgres://", "postgresql://"].iter().any(|scheme| text.starts_with(scheme))
}

pub struct Options {
    /// The URL up to its `?`.
    address: String,
    /// Percent-encoded.
    values: BTreeMap<String, String>,
    port_variable: Option<String>,
}

impl Options {
    pub fn new(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self, String> {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        if address.matches('@').count() > 1 || query.contains('@') {
            return Err(ESCAPE.into());
        }
        let needs_gss =
            (variable("PGGSSENCMODE") == Some("require".into())).then_some("PGGSSENCMODE");
        if let Some(name) = REFUSED.into_iter().find(|name| variable(name).is_some()).or(needs_gss)
        {
            return Err(format!("Snakepit cannot honour the variable {name}; unset it"));
        }
        let mut values =
            BTreeMap::from_iter(DEFAULTS.map(|(name, value)| (name.into(), value.into())));
        let login_and_host = address.split_once("://").map_or("", |(_, rest)| rest);
        let host = login_and_host.rsplit('@').next().unwrap_or_default();
        let has_no_host = host.is_empty() || host.starts_with('/');
        let of_host = HOST_VARIABLES.into_iter().filter(|_| has_no_host);
        values.extend(VARIABLES.into_iter().chain(of_host).filter_map(|(name, option)| {
            Some((option.into(), utf8_percent_encode(&variable(name)?, NON_ALPHANUMERIC).collect()))
        }));
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let malformed = || format!("each option after the ? must be NAME=VALUE; {ESCAPE}");
            let (name, value) = pair.split_once('=').ok_or_else(malformed)?;
            if name == "sslrootcert" && !value.is_empty() {
                values.entry("sslmode".into()).or_insert("verify-full".into());
            }
            values.insert(name.into(), value.into());
        }
        values.retain(|_, value: &mut String| !value.is_empty());
        Ok(Self { address: address.into(), values, port_variable: variable("PGPORT") })
    }

    pub fn take(&mut self, option: &str) -> Option<String> {
        Some(percent_decode_str(&self.values.remove(option)?).decode_utf8_lossy().into())
    }

    /// The hosts are returned apart from the `Config`, since hosts cannot be removed from a
    /// `Config` and each is dialled by itself.
    pub fn finish(self) -> Result<(Vec<Host>, Config), String> {
        let is_of_host =
            |(name, _): &(String, String)| ["host", "hostaddr", "port"].contains(&&**name);
        let (of_host, others) = self.values.into_iter().partition(is_of_host);
        let (target, mut config) = (parse(&self.address, of_host)?, parse("postgres://", others)?);
        let hosts = Host::all(&target)?;
        if self.port_variable.is_some_and(|port| port.parse() != Ok(DEFAULT_PORT))
            && hosts.iter().any(|host| host.port == DEFAULT_PORT)
        {
            return Err(
                "Snakepit cannot honour the variable PGPORT; unset it, and write HOST:PORT".into(),
            );
        }
        if config.get_target_session_attrs() == TargetSessionAttrs::ReadOnly {
            return Err("target_session_attrs asks for a host that takes no writes".into());
        }
        let user = target.get_user().filter(|user| !user.is_empty()).or(config.get_user());
        let user = user
            .ok_or("it names no user; write postgres://USER:PASSWORD@HOST/DATABASE")?
            .to_owned();
        let database = target.get_dbname().or(config.get_dbname()).unwrap_or(&user).to_owned();
        config.user(user).dbname(database).target_session_attrs(TargetSessionAttrs::ReadWrite);
        if let Some(password) = target.get_password().filter(|password| !password.is_empty()) {
            config.password(password);
        }
        Ok((hosts, config))
    }
}

fn parse(address: &str, options: Vec<(String, String)>) -> Result<Config, String> {
    let pairs = Vec::from_iter(options.iter().map(|(name, value)| format!("{name}={value}")));
    format!("{address}?{}", pairs.join("&")).parse().map_err(|error| describe(&error))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(url: &str) -> Result<(Vec<Host>, Config), String> {
        Options::new(url, |name| (name == "PGPASSWORD").then(|| "a&b@%41".into()))?.finish()
    }

    #[test]
    fn each_host_has_its_port() {
        for (rest, expected) in [
            ("one", "one:5432"),
            ("one,[::1]:6000/games", "one:5432 ::1:6000"),
            ("/games?host=one&port=3", "one:3"),
            ("%2Frun:7/games", "/run:7"),
        ] {
            let (hosts, config) = read(&format!("postgresql://ada@{rest}")).unwrap();
            assert_eq!(Vec::from_iter(hosts.iter().map(Host::to_string)).join(" "), expected);
            assert_eq!(config.get_target_session_attrs(), TargetSessionAttrs::ReadWrite);
        }
    }

    #[test]
    fn a_password_in_the_url_comes_before_the_variable() {
        for (url, password) in [
            ("postgres://ada:p%40ss/,:%FF@host/games", &b"p@ss/,:\xff"[..]),
            ("postgres://host/games?user=ada&password=a%40b", b"a@b"),
            ("postgres://ada@host/games", b"a&b@%41"),
        ] {
            assert_eq!(read(url).unwrap().1.get_password(), Some(password));
        }
    }

    #[test]
    fn keepalives_start_within_seconds_unless_the_url_says_otherwise() {
        let idle = |url| read(url).unwrap().1.get_keepalives_idle().as_secs();
        assert_eq!(["postgres://a@b", "postgres://a@b?keepalives_idle=99"].map(idle), [15, 99]);
    }

    #[test]
    fn a_bad_url_is_refused_with_its_cause_and_without_its_password() {
        for (url, cause) in [
            ("postgres://ada:hunter@2@host/games", "%40"),
            ("postgres://ada:x/y?hunter=2@host/games", "%3F"),
            ("postgres://ada:hunter/games", "port"),
            ("postgres://ada:hunter@host/games?port=1", "HOST:PORT"),
            ("postgres://ada:hunter@/games", "no host"),
            ("postgres://:hunter@host/games", "no user"),
            ("postgres://ada:hunter@a,b/games?hostaddr=::1", "for each host"),
            ("postgres://ada@host/games?password=a&hunter", "NAME=VALUE"),
            ("postgres://ada:hunter@host/games?colour=red", "colour"),
        ] {
            let refusal = read(url).err().unwrap();
            assert!(refusal.contains(cause) && !refusal.contains("hunter"), "{url}: {refusal}");
        }
    }
}
