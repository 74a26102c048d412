//! Whether a connection is encrypted, and what each end must prove. Files are read for each
//! connection, so certificates can be replaced while the server runs.

use std::error::Error as _;
use std::io;
use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;

use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;
use tokio_rustls::rustls::CertificateError::{
    ExpiredRevocationListContext, UnknownRevocationStatus,
};
use tokio_rustls::rustls::client::VerifierBuilderError;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::sign::SingleCertAndKey;
use tokio_rustls::rustls::{AlertDescription, Error};

use super::options::Options;
use crate::common::text_file::TextFile;
use crate::common::tls::{self, LenientVerifier, Verifier};
use crate::store::postgres::errors::describe;

const LISTS: &str = "sslcrl, or else ~/.postgresql/root.crl, needs a revocation list of version 2 that is in date from each issuer, as `openssl ca -gencrl` makes with crlnumber set";

enum Roots {
    None,
    System(Vec<CertificateDer<'static>>),
    File(PathBuf),
}

pub struct Security {
    /// `Prefer` goes on without TLS only if the database answers that it has none.
    pub mode: SslMode,
    roots: Roots,
    checks_name: bool,
    revocations: Option<PathBuf>,
    /// This client's certificate and its key.
    identity: Option<(PathBuf, PathBuf)>,
}

impl Security {
    pub fn new(options: &mut Options) -> Result<Self, String> {
        let named = options.take("sslrootcert");
        let is_system = named.as_deref() == Some("system");
        let asked = options.take("sslmode");
        let asked = asked.as_deref().unwrap_or(if is_system { "verify-full" } else { "prefer" });
        let mode = match asked {
            "disable" => SslMode::Disable,
            "prefer" => SslMode::Prefer,
            "require" | "verify-ca" | "verify-full" => SslMode::Require,
            _ => {
                return Err(
                    "sslmode takes only disable, prefer, require, verify-ca, verify-full".into()
                );
            }
        };
        let lists = options.take("sslcrl");
        let roots = match (asked, named_or_default(named, "root.crt").filter(|_| !is_system)) {
            ("disable", _) => Roots::None,
            (_, Some(file)) => Roots::File(file),
            ("verify-full", None) => Roots::System(tls::usable_roots(tls::system_roots())),
            _ if is_system || asked == "verify-ca" || lists.is_some() => {
                return Err("name the issuer's file in sslrootcert, or use sslmode=verify-full for the system's roots, which sign for anybody".into());
            }
            _ => Roots::None,
        };
        let certificate = named_or_default(options.take("sslcert"), "postgresql.crt");
        let key = named_or_default(options.take("sslkey"), "postgresql.key");
        let identity = match (certificate.filter(|_| mode != SslMode::Disable), key) {
            (Some(_), None) => return Err("sslcert needs its key, in sslkey".into()),
            (certificate, key) => certificate.zip(key),
        };
        let (checks_name, revocations) =
            (asked == "verify-full", named_or_default(lists, "root.crl"));
        let security = Self { mode, roots, checks_name, revocations, identity };
        security.connector().map(|_| security)
    }

    pub fn connector(&self) -> Result<MakeRustlsConnect, String> {
        let builder = tls::client(self.verifier()?).map_err(|error| error.to_string())?;
        let mut config = match &self.identity {
            None => builder.with_no_client_auth(),
            Some((chain, key)) => {
                let (chain, key) =
                    (TextFile::read("sslcert", chain)?, TextFile::read("sslkey", key)?);
                let identity = SingleCertAndKey::from(tls::identity(&chain, &key)?);
                builder.with_client_cert_resolver(Arc::new(identity))
            }
        };
        config.alpn_protocols = vec![b"postgresql".into()];
        Ok(MakeRustlsConnect::new(config))
    }

    fn verifier(&self) -> Result<Verifier, String> {
        let roots = match &self.roots {
            Roots::None => return Ok(Arc::new(LenientVerifier::Everything)),
            Roots::System(roots) => roots.clone(),
            Roots::File(path) => tls::usable_roots(tls::read_all(
                &TextFile::read("sslrootcert", path)?,
                "certificate",
            )?),
        };
        let lists = match &self.revocations {
            Some(path) => tls::read_all(&TextFile::read("sslcrl", path)?, "revocation list")?,
            None => Vec::new(),
        };
        let standard = tls::standard_verifier(roots, lists).map_err(|error| match error {
            VerifierBuilderError::NoRootAnchors => {
                "sslrootcert needs a certificate that is in date and may sign for servers".into()
            }
            other => format!("{other}; {LISTS}"),
        })?;
        Ok(if self.checks_name { standard } else { Arc::new(LenientVerifier::Name(standard)) })
    }
}

/// The file that is named, or else the default one in libpq's own folder, if that exists.
fn named_or_default(named: Option<String>, default: &str) -> Option<PathBuf> {
    let default = || Some(std::env::home_dir()?.join(".postgresql").join(default));
    named.map(PathBuf::from).or_else(|| default().filter(|path| path.is_file()))
}

/// Why a connection failed, and if it was for the database's certificate, how to make one that passes.
pub fn explain(error: &tokio_postgres::Error, host: &str) -> String {
    let cause = describe(error);
    let inner = error.source().and_then(|source| source.downcast_ref::<io::Error>()?.get_ref());
    match inner.and_then(|inner| inner.downcast_ref()) {
        Some(
            Error::InvalidCertRevocationList(_)
            | Error::InvalidCertificate(
                UnknownRevocationStatus | ExpiredRevocationListContext { .. },
            ),
        ) => format!("{cause}; {LISTS}"),
        Some(
            Error::InvalidCertificate(_) | Error::AlertReceived(AlertDescription::HandshakeFailure),
        ) => {
            let kind = if host.parse::<IpAddr>().is_ok() { "IP" } else { "DNS" };
            format!(
                "{cause}; the database's certificate needs an RSA, P-256, P-384 or Ed25519 key, and to be verified it must be of X.509 version 3, in date, no CA and signed by one in sslrootcert; this makes one to name in sslrootcert itself: openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj /CN=database -addext subjectAltName={kind}:{host} -addext basicConstraints=CA:false -keyout server.key -out server.crt"
            )
        }
        _ => cause,
    }
}
