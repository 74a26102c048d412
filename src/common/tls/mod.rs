//! PEM files, and whom this server trusts as a TLS client: of its database, or of another server.

mod lenient;
mod provider;

use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use tokio_rustls::rustls::client::{VerifierBuilderError, WantsClientCert, WebPkiServerVerifier};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{
    CertificateDer, CertificateRevocationListDer, PrivateKeyDer,
};
use tokio_rustls::rustls::sign::CertifiedKey;
use tokio_rustls::rustls::{ClientConfig, ConfigBuilder, Error, RootCertStore};
use x509_cert::Certificate;
use x509_cert::der::Decode;
use x509_cert::der::oid::db::rfc5280::ID_KP_SERVER_AUTH;
use x509_cert::ext::pkix::ExtendedKeyUsage;

pub use self::lenient::{LenientVerifier, Verifier};
pub use self::provider::provider;
use crate::common::lock::lock;
use crate::common::text_file::TextFile;

/// The certificate that a server shows now, in DER. Clones see it change.
#[derive(Debug, Clone, Default)]
pub struct CurrentCertificate(Arc<Mutex<Option<Vec<u8>>>>);

impl CurrentCertificate {
    pub fn get(&self) -> Option<Vec<u8>> {
        lock(&self.0).clone()
    }

    pub fn set(&self, certificate: Option<Vec<u8>>) {
        *lock(&self.0) = certificate;
    }
}

/// Fails unless the file holds at least one `what`. The parser's own errors can quote the file, so
/// they are not shown.
pub fn read_all<T: PemObject>(file: &TextFile, what: &str) -> Result<Vec<T>, String> {
    let all: Result<Vec<_>, _> = T::pem_slice_iter(file.text.as_bytes()).collect();
    let all = all.ok().filter(|all| !all.is_empty());
    all.ok_or_else(|| file.fault(format_args!("it holds no {what} in PEM format")))
}

/// A chain of certificates, and the key of the first.
pub fn identity(chain: &TextFile, key: &TextFile) -> Result<CertifiedKey, String> {
    let certificates = read_all(chain, "certificate")?;
    let private = PrivateKeyDer::from_pem_slice(key.text.as_bytes())
        .map_err(|_| key.fault("it holds no unencrypted private key in PEM format"))?;
    let private = provider().key_provider.load_private_key(private).map_err(|it| key.fault(it))?;
    let certified = lenient::public_key(&certificates[0]).map_err(|error| chain.fault(error))?;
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

/// rustls's own verifier. With any `lists`, each issuer in a chain needs one that is in date.
pub fn standard_verifier(
    roots: Vec<CertificateDer<'static>>,
    lists: Vec<CertificateRevocationListDer<'static>>,
) -> Result<Verifier, VerifierBuilderError> {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(roots);
    let builder = WebPkiServerVerifier::builder_with_provider(store.into(), provider());
    Ok(builder.with_crls(lists).enforce_revocation_expiration().build()?)
}

/// Leaves out the roots that are out of date or not for servers, since rustls trusts all it is given.
pub fn usable_roots(mut roots: Vec<CertificateDer<'static>>) -> Vec<CertificateDer<'static>> {
    let is_unusable = |Certificate { tbs_certificate: root, .. }| {
        let life =
            root.validity.not_before.to_system_time()..root.validity.not_after.to_system_time();
        let purposes = root.get::<ExtendedKeyUsage>().ok().flatten();
        !life.contains(&SystemTime::now())
            || purposes.is_some_and(|(_, purposes)| !purposes.0.contains(&ID_KP_SERVER_AUTH))
    };
    roots.retain(|root| !Certificate::from_der(root).is_ok_and(is_unusable));
    roots
}

pub fn client(verifier: Verifier) -> Result<ConfigBuilder<ClientConfig, WantsClientCert>, Error> {
    let builder =
        ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
    Ok(builder.dangerous().with_custom_certificate_verifier(verifier))
}
