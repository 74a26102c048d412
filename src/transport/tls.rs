//! TLS, from a certificate chain and a key in PEM files.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};

use crate::common::tls;

/// Gives the server's own certificate too, in DER. The error is a line for the operator.
pub fn acceptor(certificate: &Path, key: &Path) -> Result<(TlsAcceptor, Option<Vec<u8>>), String> {
    let chain = read("--tls-cert", certificate, "certificate", tls::certificates)?;
    let own = chain.first().map(|own| own.to_vec());
    let private = read("--tls-key", key, "unencrypted private key", PrivateKeyDer::from_pem_slice)?;
    let mut config = ServerConfig::builder_with_provider(tls::provider())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, private))
        .map_err(|error| {
            format!(
                "cannot serve TLS with the certificate {certificate:?} and the key {key:?}: {error}"
            )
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
) -> Result<T, String> {
    let fail = |problem: &dyn Display| format!("cannot use {flag} {path:?}: {problem}");
    let text = tls::read_pem(path).map_err(|error| fail(&error))?;
    parse(text.as_bytes()).map_err(|_| fail(&format_args!("it holds no {holding} in PEM format")))
}
