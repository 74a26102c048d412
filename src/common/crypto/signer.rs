//! Text that the server hands out and later takes back, such as a page token or a cursor.

use subtle::ConstantTimeEq;

use super::hmac::hmac;

/// Signs with a store's secret, so every server on that store accepts the same text.
#[derive(Clone, Copy)]
pub struct Signer(pub [u8; 32]);

impl Signer {
    /// `text`, a dash and a signature, which holds only within the same `scope`.
    pub fn sign(&self, scope: &[u8], text: &str) -> String {
        let length = (scope.len() as u64).to_le_bytes();
        let signature = hmac(&self.0, &[b"signed", &length, scope, text.as_bytes()]);
        format!("{text}-{}", hex::encode(&signature[..16]))
    }

    /// The text that was signed.
    pub fn verify<'a>(&self, scope: &[u8], signed: &'a str) -> Option<&'a str> {
        let (text, _) = signed.rsplit_once('-')?;
        bool::from(self.sign(scope, text).as_bytes().ct_eq(signed.as_bytes())).then_some(text)
    }
}
