//! Asking less of a server's certificate than the standard verifier does. The server must still
//! prove that it has the certificate's key.

use std::sync::Arc;

use tokio_rustls::rustls::CertificateError::{
    BadEncoding, BadSignature, NotValidForName, NotValidForNameContext, UnknownIssuer,
};
use tokio_rustls::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use tokio_rustls::rustls::pki_types::{
    CertificateDer, ServerName, SubjectPublicKeyInfoDer, UnixTime,
};
use tokio_rustls::rustls::{DigitallySignedStruct, Error, SignatureScheme, crypto};

use super::provider::provider;

pub type Verifier = Arc<dyn ServerCertVerifier>;

#[derive(Debug)]
pub enum LenientVerifier {
    /// The connection is encrypted, and no more.
    Everything,
    /// The certificate may be for another host.
    Name(Verifier),
    /// This very certificate passes, and so does any that the verifier takes.
    Pinned(Option<CertificateDer<'static>>, Option<Verifier>),
}

/// Unlike rustls, this reads X.509 version 1 too, which the recipes in PostgreSQL's manual make.
pub fn public_key(der: &CertificateDer<'_>) -> Result<SubjectPublicKeyInfoDer<'static>, Error> {
    Ok(webpki::spki_for_anchor(&webpki::anchor_from_trusted_cert(der).map_err(|_| BadEncoding)?))
}

impl ServerCertVerifier for LenientVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let ask =
            |it: &Verifier| it.verify_server_cert(certificate, intermediates, name, ocsp, now);
        let passed = Ok(ServerCertVerified::assertion());
        match self {
            Self::Everything => passed,
            // The standard verifier checks the name last.
            Self::Name(verifier) => match ask(verifier) {
                Err(Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. })) => {
                    passed
                }
                verdict => verdict,
            },
            Self::Pinned(Some(pinned), _) if pinned == certificate => passed,
            Self::Pinned(_, verifier) => ask(verifier.as_ref().ok_or(UnknownIssuer)?),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = public_key(certificate)?;
        let key = webpki::RawPublicKeyEntity::try_from(&key).map_err(|_| BadEncoding)?;
        let schemes = provider().signature_verification_algorithms.mapping.iter();
        let mut algorithms = schemes.filter(|it| it.0 == signed.scheme).flat_map(|it| it.1);
        algorithms
            .any(|&algorithm| key.verify_signature(algorithm, message, signed.signature()).is_ok())
            .then(HandshakeSignatureValid::assertion)
            .ok_or(BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = provider().signature_verification_algorithms;
        let key = public_key(certificate)?;
        crypto::verify_tls13_signature_with_raw_key(message, &key, signed, &algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        provider().signature_verification_algorithms.supported_schemes()
    }
}
