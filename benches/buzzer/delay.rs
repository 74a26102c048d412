//! A relay on loopback that makes a server seem far away.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::unbounded_channel;
use tokio::time::{Instant, sleep_until};

use crate::common::client::Connection;

/// A connection whose bytes take half of `round_trip` each way.
pub async fn connect(server: SocketAddr, round_trip: Duration) -> Connection {
    let relay = TcpListener::bind("127.0.0.1:0").await.expect("a port");
    let address = relay.local_addr().expect("its address");
    tokio::spawn(async move {
        let near = relay.accept().await.expect("the player").0;
        let far = TcpStream::connect(server).await.expect("the server");
        near.set_nodelay(true).and(far.set_nodelay(true)).expect("no delay but ours");
        let (near, far) = (near.into_split(), far.into_split());
        tokio::join!(carry(near.0, far.1, round_trip / 2), carry(far.0, near.1, round_trip / 2));
    });
    Connection::to(address).await
}

async fn carry(mut from: OwnedReadHalf, mut to: OwnedWriteHalf, delay: Duration) {
    let (under_way, mut arriving) = unbounded_channel();
    tokio::spawn(async move {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer).await {
            under_way.send((Instant::now() + delay, buffer[..length].to_vec())).ok();
        }
    });
    while let Some((due, bytes)) = arriving.recv().await {
        sleep_until(due).await;
        if to.write_all(&bytes).await.is_err() {
            return;
        }
    }
}
