//! A call's place among those under way.

use std::sync::{Arc, Mutex};

use crate::common::budget::Permit;
use crate::common::lock::lock;

#[derive(Clone)]
pub struct Place(Arc<Mutex<Permit>>);

impl Place {
    pub(super) fn new(permit: Permit) -> Self {
        Self(Arc::new(permit.into()))
    }

    /// Leaves the place to other calls during a wait that some other limit bounds. The call has it
    /// again, whether or not there is room, once the result is dropped.
    pub fn step_aside(&self) -> impl Drop + use<> {
        struct Aside(Place);

        impl Drop for Aside {
            fn drop(&mut self) {
                lock(&self.0.0).resize(1);
            }
        }

        lock(&self.0).resize(0);
        Aside(self.clone())
    }
}
