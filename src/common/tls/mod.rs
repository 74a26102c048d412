//! PEM files, and whom this server trusts as a TLS client: of its database, or of another server.

mod old_style;
mod verifier;

use std::sync::{Arc, Mutex};

use tokio_rustls::rustls::client::WantsClientCert;
use tokio_rustls::rustls::crypto::{self, CryptoProvider};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::sign::CertifiedKey;
use tokio_rustls::rustls::{ClientConfig, ConfigBuilder, Error, SupportedProtocolVersion};

pub use self::verifier::Proof;
use self::verifier::Verifier;
use crate::common::lock::lock;
use crate::common::text_file::TextFile;

pub fn provider() -> Arc<CryptoProvider> {
    // ring has no post-quantum key exchange, but unlike the other provider it builds in seconds.
    #[allow(deprecated)]
    Arc::new(crypto::ring::default_provider())
}

/// The certificate that a server shows now, in DER. Clones see it change.
#[derive(Debug, Clone, Default)]
pub struct Shown(Arc<Mutex<Option<Vec<u8>>>>);

impl Shown {
    pub fn get(&self) -> Option<Vec<u8>> {
        lock(&self.0).clone()
    }

    pub fn set(&self, certificate: Option<Vec<u8>>) {
        *lock(&self.0) = certificate;
    }
}

/// There must be one at least. The parser's own errors can quote the file, so they are not shown.
pub fn certificates(file: &TextFile) -> Result<Vec<CertificateDer<'static>>, String> {
    let all: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(file.text.as_bytes()).collect();
    let all = all.ok().filter(|all| !all.is_empty());
    all.ok_or_else(|| file.fault("it holds no certificate in PEM format"))
}

/// A chain of certificates, and the key of the first.
pub fn identity(chain: &TextFile, key: &TextFile) -> Result<CertifiedKey, String> {
    let certificates = certificates(chain)?;
    let private = PrivateKeyDer::from_pem_slice(key.text.as_bytes())
        .map_err(|_| key.fault("it holds no unencrypted private key in PEM format"))?;
    let private = provider().key_provider.load_private_key(private).map_err(|it| key.fault(it))?;
    let certified = old_style::public_key(&certificates[0]).map_err(|error| chain.fault(error))?;
    if private.public_key().is_some_and(|public| public != certified) {
        return Err(
            key.fault(format_args!("it is not the key of the certificate in {}", chain.name))
        );
    }
    Ok(CertifiedKey::new(certificates, private))
}

/// The operating system's roots, or those that `SSL_CERT_FILE` names.
pub fn system_roots() -> Vec<CertificateDer<'static>> {
    rustls_native_certs::load_native_certs().certs
}

pub fn client(
    proof: Proof,
    trusted: Vec<CertificateDer<'static>>,
    versions: &[&'static SupportedProtocolVersion],
) -> Result<ConfigBuilder<ClientConfig, WantsClientCert>, Error> {
    let verifier = Verifier::new(proof, trusted, provider().signature_verification_algorithms);
    let builder =
        ClientConfig::builder_with_provider(provider()).with_protocol_versions(versions)?;
    Ok(builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier)))
}
