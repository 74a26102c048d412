//! The layout of `src/` that docs/internals/architecture.md describes.

mod imports;

use std::collections::BTreeSet;

use imports::{Crate, Name};

/// Imports point down this list.
const LAYERS: [&str; 10] = [
    "main",
    "cli",
    "server",
    "services",
    "games",
    "transport",
    "engine",
    "store",
    "common",
    "contract",
];
/// All that a game's rules may use beside themselves.
const PURE: [&str; 5] = ["corrupt", "draws", "names", "time", "violations"];
const IMPURE_CRATES: [&str; 6] = ["tokio", "tonic", "prost", "prost_types", "rand", "tracing"];
const IMPURE_STD: [&str; 5] = ["Instant", "SystemTime", "fs", "net", "thread"];
const GAME_WORDS: [&str; 6] = ["ladder", "snake", "arcade", "dice", "buzzer", "autopilot"];

fn layer(name: &Name) -> Option<usize> {
    LAYERS.iter().position(|layer| name.first().is_some_and(|first| first == layer))
}

fn forbidden_imports(sources: &Crate) -> Vec<String> {
    let is_forbidden = |from: &Name, to: &Name| {
        let [here, there] = [from, to].map(|name| Vec::from_iter(name.iter().map(String::as_str)));
        match (&here[..], &there[..]) {
            _ if layer(to).is_some_and(|to| layer(from).is_some_and(|from| to < from)) => true,
            (["games", game, ..], ["games", other, ..]) if game != other => true,
            (["games", _, "rules", ..], ["games", _, part, ..]) => *part != "rules",
            (["games", _, "rules", ..], ["common", .., part]) => !PURE.contains(part),
            (["games", _, "rules", ..], ["std", rest @ ..]) => {
                rest.iter().any(|part| IMPURE_STD.contains(part))
            }
            (["games", _, "rules", ..], [first, ..]) => {
                layer(to).is_some() || IMPURE_CRATES.contains(first)
            }
            (["engine" | "store", ..], [first, ..]) => first.starts_with("tonic"),
            _ => false,
        }
    };
    let forbidden = sources.imports().into_iter().filter(|(from, to)| is_forbidden(from, to));
    forbidden.map(|(from, to)| format!("{} uses {}", from.join("::"), to.join("::"))).collect()
}

/// Between the files and folders that share a folder. Its `mod.rs` counts as one of them.
fn circles(sources: &Crate) -> Vec<String> {
    let between_siblings = |(from, to): (&Name, Name)| {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let sibling = |name: &Name| name[..name.len().min(shared + 1)].to_vec();
        sources.0.contains_key(&to).then(|| (shared, sibling(from), sibling(&to)))
    };
    let mut edges: BTreeSet<_> =
        sources.imports().into_iter().filter_map(between_siblings).collect();
    // An import is part of no circle unless another leads to it and another from it.
    loop {
        let before = edges.clone();
        edges.retain(|(depth, from, to)| {
            let beside = || before.iter().filter(|edge| edge.0 == *depth);
            beside().any(|edge| edge.2 == *from) && beside().any(|edge| edge.1 == *to)
        });
        if edges == before {
            let line = |(_, from, to): (_, Name, Name)| {
                format!("{} uses {}", from.join("::"), to.join("::"))
            };
            return edges.into_iter().map(line).collect();
        }
    }
}

#[test]
fn every_module_is_in_a_layer_and_imports_point_down() {
    let sources = Crate::read();
    let homeless = sources.0.keys().filter(|name| !name.is_empty() && layer(name).is_none());
    assert_eq!(homeless.map(|name| name.join("::")).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(forbidden_imports(&sources), [""; 0]);
}

#[test]
fn no_folder_has_an_import_circle() {
    assert_eq!(circles(&Crate::read()), [""; 0]);
}

#[test]
fn the_layers_below_the_games_name_none() {
    let games = layer(&vec!["games".into()]);
    for (name, module) in Crate::read().0.iter().filter(|(name, _)| layer(name) > games) {
        let text = module.text.to_lowercase().replace("snakepit", "");
        let named: Vec<_> = GAME_WORDS.into_iter().filter(|word| text.contains(word)).collect();
        assert_eq!(named, [""; 0], "in {}", name.join("::"));
    }
}

#[test]
fn planted_mistakes_are_found_through_re_exports() {
    let sources = Crate::of([
        ("lib", "pub use server::Config;"),
        ("server/mod", "pub struct Config;"),
        ("store/mod", "pub use self::a::A; pub struct Key(A);"),
        ("store/a", "use super::Key; pub struct A(crate::Config);"),
        ("engine/mod", "fn status() -> tonic::Status {}"),
        ("common/mod", "fn name() { format!(\"{}\", crate::store::A); }"),
        ("games/mod", ""),
        ("games/chess/mod", "use super::go::rules;"),
        ("games/go/mod", ""),
        ("games/go/rules", "use std::time::{Duration, Instant};"),
    ]);
    assert_eq!(
        forbidden_imports(&sources),
        [
            "common uses store::a",
            "engine uses tonic::Status",
            "games::chess uses games::go::rules",
            "games::go::rules uses std::time::Instant",
            "store::a uses server"
        ]
    );
    assert_eq!(circles(&sources), ["store uses store::a", "store::a uses store"]);
}
