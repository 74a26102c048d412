//! Certificates that rustls does not read, but that the recipes in PostgreSQL's manual make: those
//! of X.509 version 1, and those whose only name is the subject's common name.

use tokio_rustls::rustls::pki_types::{
    CertificateDer, ServerName, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer, UnixTime,
};
use tokio_rustls::rustls::{CertificateError, Error};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::{BasicConstraints, KeyUsage, NameConstraints, SubjectAltName};
use x509_cert::{Certificate, Version};

/// Between the server's certificate and a trusted one.
const MAX_INTERMEDIATES: usize = 6;

type Algorithm = &'static dyn SignatureVerificationAlgorithm;

fn parse(der: &CertificateDer<'_>) -> Option<Certificate> {
    Certificate::from_der(der).ok()
}

pub fn is_version_1(der: &CertificateDer<'_>) -> bool {
    parse(der).is_some_and(|certificate| certificate.tbs_certificate.version == Version::V1)
}

/// Of a certificate of any version.
pub fn public_key(der: &CertificateDer<'_>) -> Result<SubjectPublicKeyInfoDer<'static>, Error> {
    parse(der).as_ref().and_then(key_of).ok_or(CertificateError::BadEncoding.into())
}

fn key_of(certificate: &Certificate) -> Option<SubjectPublicKeyInfoDer<'static>> {
    certificate.tbs_certificate.subject_public_key_info.to_der().ok().map(Into::into)
}

pub fn has_signed(
    key: &SubjectPublicKeyInfoDer<'_>,
    algorithm: Algorithm,
    message: &[u8],
    signature: &[u8],
) -> bool {
    let key = webpki::RawPublicKeyEntity::try_from(key);
    key.and_then(|key| key.verify_signature(algorithm, message, signature)).is_ok()
}

/// The common name counts only if there is no other. `*` stands for the first label.
pub fn has_common_name(der: &CertificateDer<'_>, name: &ServerName<'_>) -> bool {
    let Some(Certificate { tbs_certificate: signed, .. }) = parse(der) else { return false };
    let mut attributes = signed.subject.0.iter().flat_map(|part| part.0.iter());
    let common = attributes.find(|attribute| attribute.oid == COMMON_NAME);
    let host = name.to_str();
    let wildcard = host.split_once('.').filter(|_| matches!(name, ServerName::DnsName(_)));
    let mut spellings =
        wildcard.map(|(_, rest)| format!("*.{rest}")).into_iter().chain([host.to_string()]);
    matches!(signed.get::<SubjectAltName>(), Ok(None))
        && common.is_some_and(|common| {
            spellings.any(|it| it.as_bytes().eq_ignore_ascii_case(common.value.value()))
        })
}

/// Follows the signatures up to a trusted certificate.
pub fn verify_chain(
    server: &CertificateDer<'_>,
    intermediates: &[CertificateDer<'_>],
    trusted: &[CertificateDer<'_>],
    now: UnixTime,
    algorithms: &[Algorithm],
) -> Result<(), Error> {
    let mut subject = parse(server).ok_or(CertificateError::BadEncoding)?;
    for depth in 0..=MAX_INTERMEDIATES {
        let validity = subject.tbs_certificate.validity;
        if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
            return Err(CertificateError::NotValidYet.into());
        } else if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
            return Err(CertificateError::Expired.into());
        }
        let issuer_among = |candidates: &[CertificateDer<'_>]| {
            let mut candidates = candidates.iter().filter_map(parse);
            candidates
                .find(|issuer| may_issue(issuer, depth) && has_issued(issuer, &subject, algorithms))
        };
        if issuer_among(trusted).is_some() {
            return Ok(());
        }
        // Only a certificate that the operator names can be an authority without saying so.
        let issuer =
            issuer_among(intermediates).filter(|it| it.tbs_certificate.version != Version::V1);
        subject = issuer.ok_or(CertificateError::UnknownIssuer)?;
    }
    Err(CertificateError::UnknownIssuer.into())
}

/// `depth` authorities stand below it. One with constraints that are not checked here may not.
fn may_issue(Certificate { tbs_certificate: issuer, .. }: &Certificate, depth: usize) -> bool {
    let is_understood =
        issuer.extensions.iter().flatten().all(|extension| match extension.extn_id {
            BasicConstraints::OID | KeyUsage::OID => true,
            NameConstraints::OID => false,
            _ => !extension.critical,
        });
    let is_authority = match issuer.get::<BasicConstraints>() {
        Ok(Some((_, BasicConstraints { ca, path_len_constraint: most }))) => {
            ca && most.is_none_or(|most| depth <= most.into())
        }
        _ => issuer.version == Version::V1,
    };
    let usage = issuer.get::<KeyUsage>();
    is_understood
        && is_authority
        && usage.is_ok_and(|it| it.is_none_or(|(_, it)| it.key_cert_sign()))
}

fn has_issued(issuer: &Certificate, subject: &Certificate, algorithms: &[Algorithm]) -> bool {
    let signed = &subject.tbs_certificate;
    signed.issuer == issuer.tbs_certificate.subject
        && key_of(issuer).zip(signed.to_der().ok()).is_some_and(|(key, message)| {
            let signature = subject.signature.raw_bytes();
            algorithms.iter().any(|&algorithm| has_signed(&key, algorithm, &message, signature))
        })
}
