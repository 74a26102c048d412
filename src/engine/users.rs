//! Who is banned, and whose user tokens are void.

use std::collections::BTreeMap;

use super::{Error, Shared, User};
use crate::common::hmac::hmac;
use crate::common::time::Time;
use crate::store::{Name, UserChange, UserRow, UserVersion};

/// The rows of some users, as they were read at one time.
pub struct Users {
    rows: BTreeMap<String, (Name, UserRow)>,
    now: Time,
}

impl Shared {
    /// An empty id stands for nobody, and with no other the store is not asked.
    pub fn users<'a, I: IntoIterator<Item = &'a str>>(
        &self,
        ids: I,
    ) -> impl Future<Output = Result<Users, Error>> + use<'_, I> {
        let ids = Vec::from_iter(ids.into_iter().filter(|id| !id.is_empty()).map(str::to_owned));
        let names = Vec::from_iter(ids.iter().map(|id| self.name_of_user(id)));
        async move {
            let mut rows = Vec::new();
            if !names.is_empty() {
                self.check_running()?;
                rows = self.read(self.store.users(&names).await)?;
            }
            let rows = ids.into_iter().zip(names.into_iter().zip(rows)).collect();
            Ok(Users { rows, now: self.clock.now() })
        }
    }

    /// Reads `ids` and the user of `token`, and admits them all.
    pub async fn admit(
        &self,
        token: Option<&User>,
        ids: &[&str],
    ) -> Result<Vec<UserVersion>, Error> {
        let others = ids.iter().copied().filter(|&id| token.is_none_or(|user| user.id != id));
        let ids = Vec::from_iter(token.map(|user| user.id.as_str()).into_iter().chain(others));
        let users = self.users(ids.iter().copied()).await?;
        users.check_token(token)?;
        users.admit(ids)
    }

    pub async fn change_user(&self, id: &str, change: UserChange) -> Result<(), Error> {
        self.check_running()?;
        let (name, now) = (self.name_of_user(id), self.clock.now());
        self.wrote(self.store.change_user(name, change, now.0).await)
    }

    /// The hash is keyed, since the row outlives all else that is known of a forgotten user.
    fn name_of_user(&self, id: &str) -> Name {
        let hash = hmac(&self.store.secret(), &[b"row of user ", id.as_bytes()]);
        Name(std::array::from_fn(|i| hash[i]))
    }
}

impl Users {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Refuses a user token that is void, or whose user is banned.
    pub fn check_token(&self, token: Option<&User>) -> Result<(), Error> {
        let Some(User { id, version, .. }) = token else { return Ok(()) };
        if *version < self.row(id)?.1.valid_from {
            return Err(Error::LAPSED);
        }
        self.admit([id.as_str()]).map(drop)
    }

    /// Refuses a banned user. A write that seats the others, or makes one a host, must carry what
    /// this gives. It then fails if one of them has been banned or forgotten meanwhile.
    pub fn admit<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a str>,
    ) -> Result<Vec<UserVersion>, Error> {
        let admit = |id: &str| match self.row(id)? {
            (_, row) if self.now.0 < row.banned_until => Err(Error::UserBanned(id.into())),
            (user, row) => Ok(UserVersion { user, version: row.version }),
        };
        ids.into_iter().filter(|id| !id.is_empty()).map(admit).collect()
    }

    fn row(&self, id: &str) -> Result<(Name, UserRow), Error> {
        self.rows.get(id).copied().ok_or_else(|| Error::bug("a user was judged and not read"))
    }
}
