//! Generates the contract's code and descriptors, and the stored records' code, without `protoc`.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use heck::ToSnakeCase;
use prost::Message;
use protox::prost_reflect::{DescriptorPool, MessageDescriptor};
use tonic_prost_build::{Builder, FileDescriptorSet};

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=proto");
    println!("cargo::rerun-if-changed=clients/web/dist");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let contract = protox::compile(schemas("proto")?, ["proto"])?;
    fs::write(out.join("fields.rs"), fields(&contract)?)?;
    fs::write(out.join("v1.binpb"), contract.encode_to_vec())?;
    fs::write(out.join("rpcs.rs"), rpcs(&contract)?)?;
    writing_to(&out.join("v1"))?
        // Sorted maps give each request one encoding, so a retry has the same fingerprint.
        .btree_map(".")
        .boxed(".snakepit.v1.GameEvent.kind.created")
        // Unboxed, these would set the size of every call and answer of a multiplexed stream.
        .boxed(".snakepit.v1.Call.request.create_game")
        .boxed(".snakepit.v1.Call.request.create_snake_game")
        .boxed(".snakepit.v1.Answer.response.create_game")
        .boxed(".snakepit.v1.Answer.response.create_snake_game")
        .boxed(".snakepit.v1.Answer.response.end_snake_game")
        .codec_path("crate::contract::buffers::SmallBuffers")
        .compile_fds(contract)?;

    // Watching all of `src` would run this at every edit, so touch this file after adding a schema.
    let stored = schemas("src")?;
    stored.iter().for_each(|file| println!("cargo::rerun-if-changed={}", file.display()));
    writing_to(&out.join("stored"))?
        .bytes(".snakepit.stored.sqlite")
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

/// Implements the command line's `Rpc` for each method's request. `buf lint` lets no two share one.
fn rpcs(contract: &FileDescriptorSet) -> Result<String> {
    let files = || contract.file.iter().filter(|file| file.package() == "snakepit.v1");
    let with_ids: Vec<_> = files()
        .flat_map(|file| &file.message_type)
        .filter(|message| message.field.iter().any(|field| field.name() == "request_id"))
        .map(|message| message.name())
        .collect();
    let mut code = String::new();
    for service in files().flat_map(|file| &file.service) {
        for method in &service.method {
            let path = format!("/snakepit.v1.{}/{}", service.name(), method.name());
            let [request, response] = [method.input_type(), method.output_type()]
                .map(|name| name.trim_start_matches(".snakepit.v1."));
            let level = method.options.as_ref().and_then(|options| options.idempotency_level);
            writeln!(code, "impl Rpc for v1::{request} {{")?;
            writeln!(code, "type Response = v1::{response};")?;
            writeln!(code, "const PATH: &str = {path:?};")?;
            writeln!(code, "const IDEMPOTENT: bool = {};", level.unwrap_or_default() != 0)?;
            if with_ids.contains(&request) {
                writeln!(code, "fn request_id(&mut self) -> Option<&mut String> {{")?;
                writeln!(code, "Some(&mut self.request_id) }}")?;
            }
            writeln!(code, "}}")?;
        }
    }
    Ok(code)
}

/// A module for each message, with a `Field` for each of its fields.
fn fields(contract: &FileDescriptorSet) -> Result<String> {
    let pool = DescriptorPool::from_file_descriptor_set(contract.clone())?;
    let mut code = String::new();
    for message in pool.all_messages().filter(|it| it.package_name() == "snakepit.v1") {
        if message.parent_message().is_none() {
            writeln!(code, "pub mod r#{} {{", message.name().to_snake_case())?;
            write_fields(&message, "", &[], &mut code)?;
            writeln!(code, "}}")?;
        }
    }
    Ok(code)
}

/// `prefix` and `path` lead to `message` from the outermost one.
fn write_fields(
    message: &MessageDescriptor,
    prefix: &str,
    path: &[u32],
    code: &mut String,
) -> Result<()> {
    for field in message.fields() {
        let (name, path) =
            (format!("{prefix}{}", field.name()), [path, &[field.number()]].concat());
        let is_repeated = field.is_list() || field.is_map();
        if prefix.is_empty() || is_repeated {
            let (constant, packed) = (name.replace('.', "_").to_uppercase(), field.is_packed());
            let value =
                format!("super::Field {{ name: {name:?}, path: &{path:?}, packed: {packed} }}");
            writeln!(code, "pub const {constant}: super::Field = {value};")?;
        }
        if let Some(inner) = field.kind().as_message().filter(|_| !is_repeated) {
            write_fields(inner, &format!("{name}."), &path, code)?;
        }
    }
    Ok(())
}
