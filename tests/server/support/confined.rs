//! Running the binary where it can write to only some folders.

use std::io::ErrorKind;
use std::path::Path;

/// Runs `work`, and every process that it starts, with nowhere to write but under `writable`.
/// That takes Landlock, which Linux has had since 5.13, and this panics where it is not enforced.
/// So a test that calls it is ignored, and has `when_confined` in its name for
/// `make check-confined` to find it.
pub fn confined<T: Send>(writable: &[&Path], work: impl Future<Output = T> + Send) -> T {
    let runtime = tokio::runtime::Handle::current();
    let outside = tempfile::tempdir().unwrap();
    // A thread stays confined for life.
    let on_its_own_thread = || {
        confine_this_thread(writable);
        let written = std::fs::write(outside.path().join("file"), "").map_err(|error| error.kind());
        assert_eq!(written, Err(ErrorKind::PermissionDenied), "Landlock is not enforced");
        runtime.block_on(work)
    };
    tokio::task::block_in_place(|| {
        std::thread::scope(|scope| scope.spawn(on_its_own_thread).join().unwrap())
    })
}

#[cfg(target_os = "linux")]
fn confine_this_thread(writable: &[&Path]) {
    use landlock::{ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules};
    let writes = AccessFs::from_write(ABI::V3);
    let rules = Ruleset::default().handle_access(writes).and_then(Ruleset::create).unwrap();
    rules.add_rules(path_beneath_rules(writable, writes)).unwrap().restrict_self().unwrap();
}

#[cfg(not(target_os = "linux"))]
fn confine_this_thread(_: &[&Path]) {}
