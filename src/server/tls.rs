//! TLS, from a certificate chain and a key in PEM files.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};

use super::StartError;
use crate::trust;

/// Gives the server's own certificate too, in DER.
pub fn acceptor(
    certificate: &Path,
    key: &Path,
) -> Result<(TlsAcceptor, Option<Vec<u8>>), StartError> {
    let chain = read("--tls-cert", certificate, "certificate", trust::certificates)?;
    let own = chain.first().map(|own| own.to_vec());
    let private = read("--tls-key", key, "unencrypted private key", PrivateKeyDer::from_pem_slice)?;
    let mut config = ServerConfig::builder_with_provider(trust::provider())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, private))
        .map_err(|error| {
            StartError::new(format_args!(
                "cannot serve TLS with the certificate {certificate:?} and the key {key:?}: {error}"
            ))
        })?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok((Arc::new(config).into(), own))
}

/// The parser's own errors can quote the file, so they are not shown.
fn read<T>(
    flag: &str,
    path: &Path,
    holding: &str,
    parse: impl FnOnce(&[u8]) -> Result<T, pem::Error>,
) -> Result<T, StartError> {
    let fail = |problem: &dyn Display| {
        StartError::new(format_args!("cannot use {flag} {path:?}: {problem}"))
    };
    let text = std::fs::read(path).map_err(|error| fail(&error))?;
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
    parse(text).map_err(|_| {
        fail(&format_args!("it holds no {holding} in PEM format, as ASCII or UTF-8 text"))
    })
}
