//! The certificate that the port shows, which can change while it serves.

use std::sync::{Arc, Mutex};

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::server::{ClientHello, ResolvesServerCert};
use tokio_rustls::rustls::sign::CertifiedKey;
use tokio_rustls::rustls::{Error, ServerConfig};

use crate::common::lock::lock;
use crate::common::tls::{self, CurrentCertificate};

#[derive(Debug, Default)]
pub struct Identity {
    key: Mutex<Option<Arc<CertifiedKey>>>,
    pub certificate: CurrentCertificate,
}

impl Identity {
    /// Connections that are open keep the one that they began with.
    pub fn set(&self, key: CertifiedKey) {
        self.certificate.set(key.cert.first().map(|own| own.to_vec()));
        *lock(&self.key) = Some(key.into());
    }

    pub fn acceptor(self: Arc<Self>) -> Result<TlsAcceptor, Error> {
        let builder = ServerConfig::builder_with_provider(tls::provider());
        let mut config = builder
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_cert_resolver(self);
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Ok(Arc::new(config).into())
    }
}

impl ResolvesServerCert for Identity {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        lock(&self.key).clone()
    }
}
