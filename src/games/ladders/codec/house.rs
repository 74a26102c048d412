//! House rules to and from protobuf: as asked for, as shown and as stored.

use crate::common::corrupt::Corrupt;
use crate::common::protobuf::{duration, duration_field, enum_field};
use crate::common::violations::Violations;
use crate::games::ladders::rules::{
    AfterLobbyTimeout, Buzzer, BuzzerSetup, Capacity, Judge, Movement, Overshoot, Rules,
    RulesSetup, TurnOrder, WhenFull,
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
        buzzer: rules.buzzer.map(|buzzer| parse_buzzer(buzzer, violations)),
        lobby_timeout: duration_field("rules.lobby_timeout", rules.lobby_timeout, violations),
        after_lobby_timeout: match enum_field(
            "rules.after_lobby_timeout",
            rules.after_lobby_timeout,
            violations,
        ) {
            v1::AfterLobbyTimeout::Unspecified | v1::AfterLobbyTimeout::Start => {
                AfterLobbyTimeout::Start
            }
            v1::AfterLobbyTimeout::SeatBots => AfterLobbyTimeout::SeatBots,
            v1::AfterLobbyTimeout::Cancel => AfterLobbyTimeout::Cancel,
        },
        idle_timeout: duration_field("rules.idle_timeout", rules.idle_timeout, violations),
        players_may_start: rules.players_may_start,
    }
}

fn parse_buzzer(buzzer: v1::Buzzer, violations: &mut Violations) -> BuzzerSetup {
    let judge = match enum_field("rules.buzzer.judge", buzzer.judge, violations) {
        v1::BuzzerJudge::Unspecified | v1::BuzzerJudge::FirstToArrive => Judge::FirstToArrive,
        v1::BuzzerJudge::FastestReaction => Judge::FastestReaction,
        v1::BuzzerJudge::Lottery => Judge::Lottery,
    };
    let mut field =
        |name, given| duration_field(format_args!("rules.buzzer.{name}"), given, violations);
    BuzzerSetup {
        rest: field("rest", buzzer.rest),
        false_start_lockout: field("false_start_lockout", buzzer.false_start_lockout),
        mover_wait: field("mover_wait", buzzer.mover_wait),
        judge,
        window: field("window", buzzer.window),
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
    let after_lobby_timeout = match rules.after_lobby_timeout {
        _ if rules.lobby_timeout.is_none() => v1::AfterLobbyTimeout::Unspecified,
        AfterLobbyTimeout::Start => v1::AfterLobbyTimeout::Start,
        AfterLobbyTimeout::SeatBots => v1::AfterLobbyTimeout::SeatBots,
        AfterLobbyTimeout::Cancel => v1::AfterLobbyTimeout::Cancel,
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
        buzzer: rules.buzzer.map(show_buzzer),
        lobby_timeout: rules.lobby_timeout.map(duration),
        after_lobby_timeout: after_lobby_timeout.into(),
        idle_timeout: rules.idle_timeout.map(duration),
        players_may_start: rules.players_may_start,
    }
}

fn show_buzzer(buzzer: Buzzer) -> v1::Buzzer {
    let judge = match buzzer.judge {
        Judge::FirstToArrive => v1::BuzzerJudge::FirstToArrive,
        Judge::FastestReaction => v1::BuzzerJudge::FastestReaction,
        Judge::Lottery => v1::BuzzerJudge::Lottery,
    };
    v1::Buzzer {
        rest: Some(duration(buzzer.rest)),
        false_start_lockout: Some(duration(buzzer.false_start_lockout)),
        mover_wait: Some(duration(buzzer.mover_wait)),
        judge: judge.into(),
        window: buzzer.window.map(duration),
    }
}

/// Reads stored rules. Their shape is checked, never today's limits.
pub fn load(rules: &v1::Rules) -> Result<Rules, Corrupt> {
    let mut violations = Violations::default();
    let setup = parse(rules, &mut violations);
    let capacity = Capacity::new(setup.default_capacity);
    let is_whole = violations.is_empty() && setup.bot_delay.is_some();
    Ok(Rules::filled(&setup, capacity.filter(|_| is_whole).ok_or(Corrupt::IMPOSSIBLE)?))
}
