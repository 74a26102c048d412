//! The places at which the database may be.

use std::fmt;
use std::net::IpAddr;
use std::path::Path;

use super::options::Options;

const DEFAULT_PORT: u16 = 5432;
/// Where Linux distributions put the socket. PostgreSQL's own default is /tmp.
const SOCKET_FOLDER: &str = "/var/run/postgresql";

pub struct Host {
    /// A name, an address or a socket's folder.
    pub name: String,
    /// Set if the name is not to be looked up.
    pub address: Option<IpAddr>,
    pub port: u16,
}

impl Host {
    pub fn is_socket(&self) -> bool {
        cfg!(unix) && self.address.is_none() && self.name.starts_with('/')
    }

    /// A socket has none, and stands as `None`.
    pub async fn addresses(&self) -> std::io::Result<Vec<Option<IpAddr>>> {
        if self.address.is_some() || self.is_socket() {
            return Ok(vec![self.address]);
        }
        let found = tokio::net::lookup_host((self.name.as_str(), self.port)).await?;
        Ok(found.map(|socket| Some(socket.ip())).collect())
    }

    pub fn all(options: &mut Options) -> Result<Vec<Self>, String> {
        let [names, addresses, ports] = ["host", "hostaddr", "port"].map(|list| options.list(list));
        let count = names.len().max(addresses.len()).max(1);
        if [names.len(), addresses.len()].iter().any(|&given| given != 0 && given != count) {
            return Err("host and hostaddr must list as many hosts as each other".into());
        } else if ports.len() > 1 && ports.len() != count {
            return Err("give one port, or one for each host".into());
        }
        let host = |n: usize| {
            let given =
                |list: &[String], n: usize| list.get(n).filter(|it| !it.is_empty()).cloned();
            let port = given(&ports, if ports.len() == 1 { 0 } else { n });
            let port = port.map_or(Ok(DEFAULT_PORT), |port| port.trim().parse());
            let address = given(&addresses, n).map(|address| address.parse()).transpose();
            let folder = if Path::new(SOCKET_FOLDER).is_dir() { SOCKET_FOLDER } else { "/tmp" };
            Ok(Self {
                name: given(&names, n).or(given(&addresses, n)).unwrap_or(folder.into()),
                address: address.map_err(|_| "hostaddr takes numeric addresses")?,
                port: port.map_err(|_| "a port must be a number up to 65535")?,
            })
        };
        (0..count).map(host).collect()
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.name.escape_debug(), self.port)
    }
}
