//! Generates the contract's code and descriptors, and the stored records' code, without `protoc`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use prost::Message;

const CONTRACT: [&str; 2] = ["snakepit/v1/game_service.proto", "snakepit/v1/arcade_service.proto"];
const STORED: [&str; 1] = ["stored.proto"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    println!("cargo::rerun-if-changed=src/codec/schema");
    println!("cargo::rerun-if-changed=clients/web/dist");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let contract = protox::compile(CONTRACT, ["proto"])?;
    fs::write(out.join("descriptors.bin"), contract.encode_to_vec())?;
    // Sorted maps give each request one encoding, which is what its fingerprint is taken of.
    tonic_prost_build::configure()
        .btree_map(".")
        .boxed(".snakepit.v1.GameEvent.kind.created")
        .codec_path("crate::pb::buffers::SmallBuffers")
        .compile_fds(contract)?;

    let stored = protox::compile(STORED, ["src/codec/schema", "proto"])?;
    let stored_out = out.join("stored");
    fs::create_dir_all(&stored_out)?;
    tonic_prost_build::configure()
        .out_dir(stored_out)
        .extern_path(".snakepit.v1", "crate::pb")
        .compile_fds(stored)?;
    Ok(())
}
