//! The cryptography behind every TLS connection.

use std::sync::Arc;

use tokio_rustls::rustls::crypto::{self, CryptoProvider};

pub fn provider() -> Arc<CryptoProvider> {
    // ring has no post-quantum key exchange, but unlike the other provider it builds in seconds.
    #[allow(deprecated)]
    Arc::new(crypto::ring::default_provider())
}
