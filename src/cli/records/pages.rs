//! Reads a list that the server gives out in pages, and asks for each only when it is needed.

use std::collections::VecDeque;

use crate::cli::failure::Result;

pub struct Pages<T, F> {
    /// From a page's token to its items and the next page's token.
    fetch: F,
    items: VecDeque<T>,
    /// `None` after the last page.
    token: Option<String>,
}

impl<T, F: AsyncFnMut(String) -> Result<(Vec<T>, String)>> Pages<T, F> {
    pub fn new(fetch: F) -> Self {
        Self { fetch, items: VecDeque::new(), token: Some(String::new()) }
    }

    pub async fn peek(&mut self) -> Result<Option<&T>> {
        while self.items.is_empty()
            && let Some(token) = self.token.take()
        {
            let (items, next) = (self.fetch)(token).await?;
            self.items = items.into();
            self.token = (!next.is_empty()).then_some(next);
        }
        Ok(self.items.front())
    }

    pub async fn next(&mut self) -> Result<Option<T>> {
        self.peek().await?;
        Ok(self.items.pop_front())
    }
}
