//! Generates the contract's code and descriptors, and the stored records' code, without `protoc`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use prost::Message;
use tonic_prost_build::{Builder, FileDescriptorSet};

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

/// The descriptors behind `snakepit::pb`.
const FROZEN: &[u8] = include_bytes!("src/contract/frozen.binpb");

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=proto");
    println!("cargo::rerun-if-changed=clients/web/dist");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let contract = protox::compile(schemas("proto")?, ["proto"])?;
    fs::write(out.join("v1.binpb"), contract.encode_to_vec())?;
    for_contract(&out.join("v1"))?.compile_fds(contract)?;
    for_contract(&out.join("pb"))?.compile_fds(FileDescriptorSet::decode(FROZEN)?)?;

    // Watching all of `src` would run this at every edit, so touch this file after adding a schema.
    let stored = schemas("src")?;
    stored.iter().for_each(|file| println!("cargo::rerun-if-changed={}", file.display()));
    writing_to(&out.join("stored"))?
        .extern_path(".snakepit.v1", "crate::v1")
        .compile_fds(protox::compile(stored, ["src", "proto"])?)?;
    Ok(())
}

/// Every `.proto` file under `folder`, in a fixed order.
fn schemas(folder: &str) -> Result<Vec<PathBuf>> {
    Ok(glob::glob(&format!("{folder}/**/*.proto"))?.collect::<Result<_, _>>()?)
}

fn writing_to(folder: &Path) -> Result<Builder> {
    fs::create_dir_all(folder)?;
    Ok(tonic_prost_build::configure().out_dir(folder))
}

/// Sorted maps give each request one encoding, which is what its fingerprint is taken of.
fn for_contract(folder: &Path) -> Result<Builder> {
    Ok(writing_to(folder)?
        .btree_map(".")
        .boxed(".snakepit.v1.GameEvent.kind.created")
        .codec_path("crate::contract::buffers::SmallBuffers"))
}
