//! Whether a connection is encrypted, and what each end must prove. Files are read for each
//! connection, so certificates can be replaced while the server runs.

use std::path::PathBuf;
use std::sync::Arc;

use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;
use tokio_rustls::rustls::SupportedProtocolVersion;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::sign::SingleCertAndKey;
use tokio_rustls::rustls::version::{TLS12, TLS13};

use super::options::Options;
use crate::common::text_file::TextFile;
use crate::common::tls::{self, Proof};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

const MODES: [(&str, Mode); 6] = [
    ("prefer", Mode::Prefer),
    ("disable", Mode::Disable),
    ("allow", Mode::Allow),
    ("require", Mode::Require),
    ("verify-ca", Mode::VerifyCa),
    ("verify-full", Mode::VerifyFull),
];

enum Roots {
    Loaded(Vec<CertificateDer<'static>>),
    File(PathBuf),
}

pub struct Security {
    /// Each is tried if the database has turned away the one before.
    pub attempts: &'static [SslMode],
    proof: Proof,
    roots: Roots,
    /// This client's certificate and its key.
    identity: Option<(PathBuf, PathBuf)>,
    versions: Vec<&'static SupportedProtocolVersion>,
    sends_name: bool,
}

impl Security {
    pub fn new(options: &mut Options) -> Result<Self, String> {
        let names_roots = options.is_in_url("sslrootcert");
        let roots = options.text("sslrootcert");
        if names_roots || roots.as_deref() == Some("system") {
            options.set_default("sslmode", "verify-full");
        }
        if options.choice("requiressl", &[("0", false), ("1", true)])? {
            options.set_default("sslmode", "require");
        }
        let mode = options.choice("sslmode", &MODES)?;
        let (proof, roots) = trust(mode, roots)?;

        let certificate =
            options.text("sslcert").map(PathBuf::from).or_else(|| usual("postgresql.crt"));
        let key = options.text("sslkey").map(PathBuf::from).or_else(|| usual("postgresql.key"));
        let may_send = options.choice("sslcertmode", &[("allow", true), ("disable", false)])?;
        let identity = match (certificate.filter(|_| may_send && mode != Mode::Disable), key) {
            (Some(_), None) => return Err("sslcert needs its key, in sslkey".into()),
            (certificate, key) => certificate.zip(key),
        };
        options.allow("sslcompression", &["0", "1"])?;
        let security = Self {
            attempts: match mode {
                Mode::Disable => &[SslMode::Disable],
                Mode::Allow => &[SslMode::Disable, SslMode::Require],
                Mode::Prefer => &[SslMode::Prefer, SslMode::Disable],
                Mode::Require | Mode::VerifyCa | Mode::VerifyFull => &[SslMode::Require],
            },
            proof,
            roots,
            identity,
            versions: versions(options)?,
            sends_name: options.choice("sslsni", &[("1", true), ("0", false)])?,
        };
        security.connector().map(|_| security)
    }

    pub fn connector(&self) -> Result<MakeRustlsConnect, String> {
        let trusted = match &self.roots {
            Roots::Loaded(roots) => roots.clone(),
            Roots::File(path) => tls::certificates(&TextFile::read("sslrootcert", path)?)?,
        };
        let builder =
            tls::client(self.proof, trusted, &self.versions).map_err(|it| it.to_string())?;
        let mut config = match &self.identity {
            None => builder.with_no_client_auth(),
            Some((chain, key)) => {
                let (chain, key) =
                    (TextFile::read("sslcert", chain)?, TextFile::read("sslkey", key)?);
                builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(tls::identity(
                    &chain, &key,
                )?)))
            }
        };
        (config.enable_sni, config.alpn_protocols) = (self.sends_name, vec![b"postgresql".into()]);
        Ok(MakeRustlsConnect::new(config))
    }
}

/// A file in libpq's own folder, if it is there.
fn usual(name: &str) -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".postgresql").join(name)).filter(|path| path.is_file())
}

/// As in libpq, roots that are there are used in any mode.
fn trust(mode: Mode, named: Option<String>) -> Result<(Proof, Roots), String> {
    let is_system = named.as_deref() == Some("system");
    let file = named.map(PathBuf::from).or_else(|| usual("root.crt")).filter(|_| !is_system);
    let unchecked = (Proof::None, Roots::Loaded(Vec::new()));
    Ok(match (mode, file) {
        (Mode::Disable, _) => unchecked,
        (Mode::VerifyFull, Some(file)) => (Proof::SignedForName, Roots::File(file)),
        (Mode::VerifyFull, None) => (Proof::SignedForName, Roots::Loaded(tls::system_roots())),
        (_, None) if is_system || mode == Mode::VerifyCa => {
            return Err("the system's roots sign for anybody, so use sslmode=verify-full with them, or name a file in sslrootcert".into());
        }
        (Mode::Allow | Mode::Prefer, Some(file)) if !file.exists() => unchecked,
        (_, Some(file)) => (Proof::Signed, Roots::File(file)),
        (_, None) => unchecked,
    })
}

fn versions(options: &mut Options) -> Result<Vec<&'static SupportedProtocolVersion>, String> {
    let lowest = [("TLSv1.2", 2), ("TLSv1.3", 3), ("TLSv1.1", 1), ("TLSv1", 0)];
    let lowest = options.choice("ssl_min_protocol_version", &lowest)?;
    let highest = options.choice("ssl_max_protocol_version", &[("TLSv1.3", 3), ("TLSv1.2", 2)])?;
    if lowest > highest {
        return Err("ssl_min_protocol_version is above ssl_max_protocol_version".into());
    }
    let known = [(3, &TLS13), (2, &TLS12)].into_iter();
    Ok(known.filter(|(minor, _)| (lowest..=highest).contains(minor)).map(|(_, it)| it).collect())
}
