//! The standard reflection service, in both of its versions.

use tonic_reflection::server::{Builder, Error};

use crate::transport::auth::Scope;
use crate::transport::call::{Method, Service};
use crate::transport::wire::request::SMALL_REQUEST_BYTES;
use crate::v1;

const INFO: Method = Method {
    streams_requests: true,
    streams_responses: true,
    ..Method::unary("ServerReflectionInfo", Scope::Public)
};

pub fn services() -> Result<[Service; 2], Error> {
    // Without the last two, grpcurl can neither call health nor print an error's details.
    let descriptors = || {
        Builder::configure()
            .register_encoded_file_descriptor_set(v1::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    let stable = descriptors().build_v1()?.max_decoding_message_size(SMALL_REQUEST_BYTES);
    let alpha = descriptors().build_v1alpha()?.max_decoding_message_size(SMALL_REQUEST_BYTES);
    Ok([Service::new(stable, vec![INFO]), Service::new(alpha, vec![INFO])])
}
