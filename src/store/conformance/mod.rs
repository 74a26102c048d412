//! What every store must do, as checks that run against any of them.

mod effects;
mod games;
mod rewrites;
mod samples;
mod standings;
mod users;

pub use self::effects::*;
pub use self::games::*;
pub use self::rewrites::*;
pub use self::samples::{place, rewrite, rewritten, top};
pub use self::standings::*;
pub use self::users::*;

/// Declares a test for each check. `$open` gives an empty store and whatever must outlive it.
#[macro_export]
#[doc(hidden)]
macro_rules! store_conformance {
    ($open:expr) => {
        $crate::store_conformance!($open;
            a_created_game_is_found_by_its_id_and_kind
            an_id_is_taken_once
            records_are_read_back_in_pages
            an_append_must_follow_the_last_record
            a_game_goes_on_under_a_new_claim
            one_of_many_racing_appends_wins
            concurrent_games_all_keep_their_records
            the_newest_checkpoint_is_kept
            listing_is_newest_first_and_follows_the_header
            due_games_come_in_order_and_in_pages
            a_due_time_is_followed_wherever_it_moves
            only_an_inactive_game_is_deleted
            a_game_that_waits_on_a_deadline_is_not_inactive
            a_write_may_hold_several_records
            the_header_and_the_due_time_change_apart
            a_list_has_the_games_with_every_tag_in_either_order
            a_released_tag_leads_to_the_other_games_alone
            a_page_ends_at_its_bytes
            an_alias_is_taken_once_until_it_is_released
            one_of_many_racers_gets_an_alias
            a_refused_write_has_no_effects
            the_feed_keeps_its_order_and_comes_in_pages
            entries_expire_from_the_start
            deleting_leaves_marks_and_tombstones
            an_inactive_game_takes_its_aliases_and_leaves_its_entries
            scores_add_or_raise_and_the_earliest_ranks_first
            racing_scores_all_count
            standings_are_deleted_by_board_or_member
            a_score_without_a_name_keeps_the_last_one
            every_rank_in_an_answer_is_as_of_one_instant
            boards_come_in_order_and_in_pages_for_all_or_for_one_member
            a_ban_and_void_tokens_are_kept_apart_and_versions_only_rise
            racing_changes_of_a_user_each_make_a_version
            a_write_is_refused_whole_once_one_of_its_users_has_changed
            a_write_that_races_with_a_change_of_its_user_shows_after_it_or_fails
            a_rewrite_replaces_its_records_alone_and_the_game_goes_on
            a_rewrite_replaces_a_checkpoint_and_adds_none
            a_rewrite_does_not_keep_a_game_from_being_inactive
            an_erasure_replaces_one_games_summaries_and_takes_its_tag
            an_erasure_brings_no_expired_entry_back
            a_rewrite_of_a_game_that_has_moved_on_or_gone_does_nothing
        );
    };
    ($open:expr; $($check:ident)+) => {$(
        #[tokio::test]
        async fn $check() {
            let (store, _keep) = $open;
            let store: std::sync::Arc<dyn $crate::internals::store::Store> = std::sync::Arc::new(store);
            $crate::internals::store::conformance::$check(&store).await;
            store.close().await;
        }
    )+};
}
