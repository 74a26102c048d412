//! How fast guests at one address may create games, analyse boards and play replays.

use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};

use governor::{DefaultKeyedRateLimiter, Quota};

use crate::engine::Error;

const QUOTA: Quota =
    Quota::per_second(NonZeroU32::new(10).unwrap()).allow_burst(NonZeroU32::new(200).unwrap());
const CALLS_BETWEEN_PRUNINGS: u32 = 4_096;

pub struct GuestRates {
    by_address: DefaultKeyedRateLimiter<IpAddr>,
    calls: AtomicU32,
}

impl Default for GuestRates {
    fn default() -> Self {
        Self { by_address: DefaultKeyedRateLimiter::keyed(QUOTA), calls: AtomicU32::new(1) }
    }
}

impl GuestRates {
    pub fn spend(&self, address: IpAddr) -> Result<(), Error> {
        if self.calls.fetch_add(1, Ordering::Relaxed).is_multiple_of(CALLS_BETWEEN_PRUNINGS) {
            self.by_address.retain_recent();
        }
        let spent = self.by_address.check_key(&subscriber(address));
        spent.map_err(|_| {
            Error::LimitReached("too many new games, analyses and replays from this address")
        })
    }
}

/// One subscriber has a whole IPv6 /64 to choose addresses from.
fn subscriber(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        v4 @ IpAddr::V4(_) => v4,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ipv6_subscriber_is_one_address_and_ipv4_ones_stay_apart() {
        let of = |text: &str| subscriber(text.parse().unwrap());
        assert_eq!(of("2001:db8::1"), of("2001:db8::ffff:2"));
        assert_ne!(of("2001:db8::1"), of("2001:db8:0:1::1"));
        assert_eq!(of("::ffff:192.0.2.1"), of("192.0.2.1"));
        assert_ne!(of("::ffff:192.0.2.1"), of("::ffff:192.0.2.2"));
    }
}
