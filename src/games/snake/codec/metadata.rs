//! What a snapshot shows that the rules never look at.

use crate::common::labels::Labels;
use crate::common::time::Time;

#[derive(Debug, Clone, Default)]
pub struct Metadata {
    pub created: Time,
    pub require_tokens: bool,
    pub members_only: bool,
    pub labels: Labels,
    pub leaderboards: Vec<String>,
    pub user_id: String,
    pub player_name: String,
}
