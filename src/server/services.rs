//! The one list of what a server serves.

use std::sync::Arc;

use crate::engine::Engine;
use crate::games::{Games, ladders, snake};
use crate::services::{feed, gateway, leaderboards, matches, users};
use crate::transport::Service;

pub fn all(engine: &Engine) -> Vec<Service> {
    let games = Games::register(engine);
    let Games { ladders, snake } = games.clone();
    let game = ladders::Handlers::new(Arc::clone(&ladders), engine.registries.clone());
    let arcade = snake::Handlers::new(snake);
    vec![
        Arc::clone(&game).service(),
        Arc::clone(&arcade).service(),
        gateway::service(game, arcade),
        matches::service(engine, ladders),
        users::service(Arc::clone(&engine.shared), games.clone()),
        feed::service(Arc::clone(&engine.shared)),
        leaderboards::service(Arc::clone(&engine.shared), games),
    ]
}

#[cfg(test)]
mod tests {
    use prost_reflect::DescriptorPool;
    use prost_types::method_options::IdempotencyLevel;

    use super::*;
    use crate::engine::{Clock, Random, Settings};
    use crate::store::MemoryStore;
    use crate::transport::Scope;
    use crate::v1;

    /// The level that a scope promises, and whether its calls need a `request_id` instead.
    fn promise(scope: Scope) -> (&'static [IdempotencyLevel], bool) {
        use IdempotencyLevel::*;
        match scope {
            Scope::Read | Scope::List | Scope::Browse | Scope::Lookup => (&[NoSideEffects], false),
            Scope::Trusted | Scope::Compute => (&[NoSideEffects, Idempotent], false),
            Scope::Idempotent => (&[Idempotent], false),
            Scope::Create | Scope::Match | Scope::Change | Scope::Turn | Scope::Sequel => {
                (&[IdempotencyUnknown], true)
            }
            Scope::Multiplex => (&[IdempotencyUnknown], false),
            Scope::HealthCheck | Scope::Public => unreachable!("not in the contract"),
        }
    }

    #[tokio::test]
    async fn the_contract_says_how_each_rpc_is_safe_to_repeat_and_its_scope_agrees() {
        let settings = Settings {
            max_game_bytes: 1,
            retain: None,
            reserve: false,
            clock: Clock::default(),
            random: Random::default(),
        };
        let served = all(&Engine::new(Arc::new(MemoryStore::default()), settings, Arc::default()));
        let mut scopes = served.iter().flat_map(|service| &service.methods).count();
        for service in DescriptorPool::decode(v1::FILE_DESCRIPTOR_SET).unwrap().services() {
            let rows = &served.iter().find(|it| it.name == service.full_name()).unwrap().methods;
            for rpc in service.methods() {
                let (name, options) = (rpc.name(), &rpc.method_descriptor_proto().options);
                let level = options.clone().unwrap_or_default().idempotency_level();
                let has_id = rpc.input().get_field_by_name("request_id").is_some();
                let is_marked = level != IdempotencyLevel::IdempotencyUnknown;
                assert!(is_marked || has_id || rpc.is_client_streaming(), "{name} is not safe");

                let (levels, by_id) =
                    promise(rows.iter().find(|it| it.name == name).unwrap().scope);
                assert!(levels.contains(&level) && by_id == has_id, "{name} is {level:?}");
                scopes -= 1;
            }
        }
        assert_eq!(scopes, 0);
    }
}
