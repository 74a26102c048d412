//! House rules to and from protobuf: as asked for, as shown and as stored.

use crate::common::corrupt::Corrupt;
use crate::common::protobuf::{duration, duration_field, enum_field};
use crate::common::violations::Violations;
use crate::games::ladders::rules::{
    Capacity, Movement, Overshoot, Rules, RulesSetup, TurnOrder, WhenFull,
};
use crate::v1;

pub fn parse(rules: &v1::Rules, violations: &mut Violations) -> RulesSetup {
    RulesSetup {
        turn_order: match enum_field("rules.turn_order", rules.turn_order, violations) {
            v1::TurnOrder::Unspecified | v1::TurnOrder::Buzzer => TurnOrder::Buzzer,
            v1::TurnOrder::Rotation => TurnOrder::Rotation,
        },
        default_capacity: rules.default_capacity,
        when_full: match enum_field("rules.when_full", rules.when_full, violations) {
            v1::WhenFull::Unspecified | v1::WhenFull::Stay => WhenFull::Stay,
            v1::WhenFull::Bump => WhenFull::Bump,
        },
        movement: movement(rules, violations),
        roll_again_on_six: rules.roll_again_on_six,
        turn_timeout: duration_field("rules.turn_timeout", rules.turn_timeout, violations),
        bot_delay: duration_field("rules.bot_delay", rules.bot_delay, violations),
    }
}

pub fn movement(rules: &v1::Rules, violations: &mut Violations) -> Movement {
    let overshoot = match enum_field("rules.overshoot", rules.overshoot, violations) {
        v1::Overshoot::Unspecified | v1::Overshoot::Stay => Overshoot::Stay,
        v1::Overshoot::Bounce => Overshoot::Bounce,
        v1::Overshoot::Win => Overshoot::Win,
    };
    Movement { overshoot, chain_jumps: rules.chain_jumps }
}

pub fn turn_order(order: TurnOrder) -> v1::TurnOrder {
    match order {
        TurnOrder::Buzzer => v1::TurnOrder::Buzzer,
        TurnOrder::Rotation => v1::TurnOrder::Rotation,
    }
}

pub fn show(rules: &Rules) -> v1::Rules {
    let when_full = match rules.when_full {
        WhenFull::Stay => v1::WhenFull::Stay,
        WhenFull::Bump => v1::WhenFull::Bump,
    };
    let overshoot = match rules.movement.overshoot {
        Overshoot::Stay => v1::Overshoot::Stay,
        Overshoot::Bounce => v1::Overshoot::Bounce,
        Overshoot::Win => v1::Overshoot::Win,
    };
    v1::Rules {
        turn_order: turn_order(rules.turn_order).into(),
        default_capacity: rules.default_capacity.players(),
        when_full: when_full.into(),
        overshoot: overshoot.into(),
        chain_jumps: rules.movement.chain_jumps,
        roll_again_on_six: rules.roll_again_on_six,
        turn_timeout: rules.turn_timeout.map(duration),
        bot_delay: Some(duration(rules.bot_delay)),
    }
}

/// Their shape is checked, never today's limits.
pub fn load(rules: &v1::Rules) -> Result<Rules, Corrupt> {
    let mut violations = Violations::default();
    let setup = parse(rules, &mut violations);
    violations.or(()).map_err(|_| Corrupt::IMPOSSIBLE)?;
    Ok(Rules {
        turn_order: setup.turn_order,
        default_capacity: Capacity::new(setup.default_capacity).ok_or(Corrupt::IMPOSSIBLE)?,
        when_full: setup.when_full,
        movement: setup.movement,
        roll_again_on_six: setup.roll_again_on_six,
        turn_timeout: setup.turn_timeout,
        bot_delay: setup.bot_delay.ok_or(Corrupt::IMPOSSIBLE)?,
    })
}
