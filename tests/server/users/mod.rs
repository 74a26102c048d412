//! Users: their tokens and names, bans, and erasure.

/// Runs each test, an `async fn(Backing)`, once on each store.
macro_rules! on_each_store {
    ($($test:ident),+ $(,)?) => {
        on_each_store!(memory: Memory, $($test),+);
        on_each_store!(sqlite: Sqlite, $($test),+);
    };
    ($module:ident: $backing:ident, $($test:ident),+) => {
        mod $module {$(
            #[tokio::test]
            async fn $test() {
                super::$test(crate::users::site::Backing::$backing).await;
            }
        )+}
    };
}

mod bans;
mod forgetting;
mod interruptions;
mod life;
mod names;
mod races;
mod rankings;
mod site;
mod tokens;
