//! Messages that are compressed, bare or in JSON. Requests become plain gRPC's as they are read,
//! so limits, handlers and forwarding see no other encoding.

use async_stream::try_stream;
use bytes::{BufMut, Bytes, BytesMut};
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use http::HeaderMap;
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use tonic::Status;
use tonic::body::Body;

use super::compression::{ACCEPT_ENCODING, ACCEPTED, ENCODING, gzip};
use super::framing::{COMPRESSED, PREFIX, message_length, next_message, write_prefix};
use super::json::{self, Schema};
use super::list_limits::ListLimit;
use super::offload;
use super::request::message_buffer::MessageBuffer;
use super::request::{self, Allowance, MAX_REQUEST_BYTES};
use crate::common::budget::{Account, Budget, Permit};
use crate::engine::Error;

/// A message with its prefix, and its permit if it is large.
type ReadMessage = (Bytes, Option<Permit>);

/// How a call's messages differ from plain gRPC's, which is the default.
#[derive(Clone, Copy, Default)]
pub struct Encoding {
    /// The request's body is its one message, with no prefix.
    pub bare: bool,
    pub gzip: bool,
    pub json: Option<&'static json::Rpc>,
}

impl Encoding {
    /// With the compression that `headers` name, which they then no longer do.
    pub fn compressed_as(self, headers: &mut HeaderMap) -> Result<Self, Status> {
        let Some(encoding) = headers.remove(ENCODING) else { return Ok(self) };
        let gzip = encoding.as_bytes().eq_ignore_ascii_case(b"gzip");
        if gzip || encoding.as_bytes().eq_ignore_ascii_case(b"identity") {
            return Ok(Self { gzip, ..self });
        }
        let mut status = Status::unimplemented("unknown compression; use gzip or identity");
        status.metadata_mut().as_mut().insert(ACCEPT_ENCODING, ACCEPTED);
        Err(status)
    }

    pub fn is_plain(self) -> bool {
        !self.bare && !self.gzip && self.json.is_none()
    }

    /// The one message of a call, as `request::collect` gives a plain one.
    pub async fn read(
        self,
        body: &mut Body,
        lists: &[ListLimit],
        max_json_bytes: usize,
        mut allowance: Allowance<'_>,
    ) -> Result<ReadMessage, Status> {
        if self.json.is_some() {
            allowance.max_bytes = max_json_bytes;
        }
        let reading = async {
            let received = if self.bare {
                self.collect_bare(body, allowance).await?
            } else {
                request::collect(body, allowance).await?
            };
            self.make_plain(received, allowance).await
        };
        request::limited(reading, lists).await
    }

    /// A stream of requests as plain gRPC's.
    pub fn requests(self, mut body: Body, budget: Budget, account: Account) -> Body {
        let frames: BoxStream<Result<Frame<Bytes>, Status>> = try_stream! {
            let mut buffer = BytesMut::new();
            while let Some((framed, permit)) = request::next(&mut body, &mut buffer, &budget, account).await? {
                let (plain, _permit) = self.make_plain((framed.freeze(), permit), Allowance::new(&budget, account)).await?;
                yield Frame::data(plain);
            }
        }
        .boxed();
        Body::new(StreamBody::new(frames))
    }

    /// A plain body of responses in this encoding. They keep their prefixes.
    pub fn responses(self, body: Body) -> Body {
        let Some(rpc) = self.json else { return body };
        let convert = move |frame: Result<Frame<Bytes>, Status>| match frame?.into_data() {
            Ok(messages) => Ok(Frame::data(
                to_json(&rpc.response, &messages)
                    .ok_or_else(|| Error::bug("an answer does not fit its schema"))?,
            )),
            Err(trailers) => Ok(trailers),
        };
        let frames: BoxStream<Result<Frame<Bytes>, Status>> =
            http_body_util::BodyStream::new(body).map(convert).boxed();
        Body::new(StreamBody::new(frames))
    }

    async fn collect_bare(
        self,
        body: &mut Body,
        allowance: Allowance<'_>,
    ) -> Result<ReadMessage, Status> {
        let announced = http_body::Body::size_hint(body).lower();
        let mut message =
            MessageBuffer::new(announced.try_into().unwrap_or(usize::MAX), allowance)?;
        while let Some(frame) = body.frame().await {
            message.push(&frame?.into_data().unwrap_or_default())?;
        }
        Ok(message.finish(if self.gzip { COMPRESSED } else { 0 }))
    }

    async fn make_plain(
        self,
        mut held: ReadMessage,
        allowance: Allowance<'_>,
    ) -> Result<ReadMessage, Status> {
        let (framed, _) = &held;
        if message_length(framed).is_none_or(|length| PREFIX + length != framed.len()) {
            return Err(request::cut_short());
        }
        if framed.first() == Some(&COMPRESSED) {
            if !self.gzip {
                return Err(request::unnamed_compression());
            }
            let mut message = MessageBuffer::new(0, allowance)?;
            gzip::decompress(&framed[PREFIX..], |piece| message.push(piece)).await?;
            held = message.finish(0);
        }
        let Some(rpc) = self.json else { return Ok(held) };
        let reading = offload::if_long(held.0.len(), move || from_json(&rpc.request, held));
        let framed = reading.await??;
        let as_protobuf = Allowance { max_bytes: MAX_REQUEST_BYTES, ..allowance };
        let permit = as_protobuf.permit_for(framed.len() - PREFIX)?;
        Ok((framed, permit))
    }
}

fn from_json(schema: &Schema, (json, _permit): ReadMessage) -> Result<Bytes, Error> {
    let mut framed = vec![0; PREFIX];
    json::read(schema, &json[PREFIX..], &mut framed, PREFIX + MAX_REQUEST_BYTES)
        .map_err(Error::Invalid)?;
    write_prefix(0, &mut framed);
    Ok(framed.into())
}

fn to_json(schema: &Schema, mut messages: &[u8]) -> Option<Bytes> {
    let mut converted = Vec::new();
    while let Some(message) = next_message(&mut messages) {
        let start = converted.len();
        converted.put_bytes(0, PREFIX);
        json::write(schema, message, &mut converted)?;
        write_prefix(0, &mut converted[start..]);
    }
    // Only its length counts against the limit on large answers.
    converted.shrink_to_fit();
    Some(converted.into())
}
