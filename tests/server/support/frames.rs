//! HTTP/2 a frame at a time, so that a test can send a burst as a server finds it after a stall.

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};

use super::Harness;

const DATA: u8 = 0;
const HEADERS: u8 = 1;
const RESET: u8 = 3;
const SETTINGS: u8 = 4;
const PING: u8 = 6;
const GO_AWAY: u8 = 7;
const WINDOW_UPDATE: u8 = 8;
const END_STREAM: u8 = 1;
const END_HEADERS: u8 = 4;

fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    [&(payload.len() as u32).to_be_bytes()[1..], &[kind, flags], &stream.to_be_bytes(), payload]
        .concat()
}

/// Begins a gRPC call, such as `GameService/GetGame`.
pub fn head(stream: u32, call: &str) -> Vec<u8> {
    frame(HEADERS, END_HEADERS, stream, &fields(call))
}

/// The same with a `content-length`.
pub fn head_announcing(stream: u32, call: &str, length: usize) -> Vec<u8> {
    let fields = [fields(call), vec![15, 13], text(&length.to_string())];
    frame(HEADERS, END_HEADERS, stream, &fields.concat())
}

fn fields(call: &str) -> Vec<u8> {
    // By the static table: POST, http and the name :path, and then the name content-type.
    let path = text(&format!("/snakepit.v1.{call}"));
    [vec![0x83, 0x86, 4], path, vec![15, 16], text("application/grpc")].concat()
}

fn text(text: &str) -> Vec<u8> {
    [&[text.len() as u8], text.as_bytes()].concat()
}

pub fn data(stream: u32, bytes: &[u8]) -> Vec<u8> {
    frame(DATA, 0, stream, bytes)
}

pub fn end(stream: u32) -> Vec<u8> {
    frame(DATA, END_STREAM, stream, &[])
}

pub fn cancel(stream: u32) -> Vec<u8> {
    frame(RESET, 0, stream, &8_u32.to_be_bytes())
}

pub struct Frames {
    pipe: DuplexStream,
    /// What must go before the first frames.
    opening: Vec<u8>,
    /// How many streams the server has been seen to reset.
    pub resets: usize,
}

impl Frames {
    pub fn to(server: &Harness) -> Self {
        let (ours, pipe) = tokio::io::duplex(4 << 20);
        server.server.accept(ours);
        let opening = [
            b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".into(),
            frame(SETTINGS, 0, 0, &[]),
            frame(WINDOW_UPDATE, 0, 0, &(1_u32 << 30).to_be_bytes()),
        ];
        Self { pipe, opening: opening.concat(), resets: 0 }
    }

    /// All in one write.
    pub async fn send(&mut self, frames: impl IntoIterator<Item = Vec<u8>>) {
        let mut burst = std::mem::take(&mut self.opening);
        burst.extend(frames.into_iter().flatten());
        self.pipe.write_all(&burst).await.unwrap();
    }

    /// The next frame's kind and flags.
    async fn next(&mut self) -> (u8, u8) {
        let mut head = [0; 9];
        self.pipe.read_exact(&mut head).await.unwrap();
        let length = u32::from_be_bytes([0, head[0], head[1], head[2]]);
        self.pipe.read_exact(&mut vec![0; length as usize]).await.unwrap();
        self.resets += usize::from(head[3] == RESET);
        (head[3], head[4])
    }

    pub async fn until_streams_end(&mut self, mut count: usize) {
        while count > 0 {
            let (kind, flags) = self.next().await;
            assert_ne!(kind, GO_AWAY);
            count -= usize::from(kind == HEADERS && flags & END_STREAM != 0);
        }
    }

    /// Whether it does so before any GOAWAY.
    pub async fn answers_a_ping(&mut self) -> bool {
        self.send([frame(PING, 0, 0, &[0; 8])]).await;
        loop {
            if let (kind @ (PING | GO_AWAY), _) = self.next().await {
                return kind == PING;
            }
        }
    }
}
