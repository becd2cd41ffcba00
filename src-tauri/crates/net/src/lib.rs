//! Outbound connections, to vetted addresses only.
//!
//! A name is resolved once, and only an answer that passed is dialled. Certificates are always
//! checked, no redirect is followed, and no connection outlives its request. Addresses and bodies
//! hold secrets, so no error here quotes them.

mod address;
mod exchange;
mod proxy;
mod request;
mod tls;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

pub use address::{AddressPolicy, parse_host, parse_url};
pub use exchange::{LineStream, Reply};
pub use request::Request;
pub use tls::{CertificateDer, ClientCertificate, is_tls_failure};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::OnceCell;
use tokio::time::timeout;
pub use url::{Host, Url};

/// For the look-up, the connection and its handshake together.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Loads the system's root certificates when TLS is first needed.
#[derive(Default)]
pub struct Network {
    extra_roots: Vec<CertificateDer<'static>>,
    verifier: OnceCell<Arc<rustls_platform_verifier::Verifier>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum NetError {
    #[error("the address is in a reserved range")]
    ReservedAddress,
    #[error("the address is private")]
    PrivateAddress,
    #[error("plain HTTP goes only to private addresses")]
    Unencrypted,
    #[error("the host could not be reached")]
    Unreachable,
    #[error("the proxy could not be reached, or refused")]
    Proxy,
    #[error("no trusted TLS connection could be made")]
    Tls,
    #[error("the connection broke")]
    ConnectionLost,
    #[error("there was no reply in time")]
    Timeout,
}

impl NetError {
    /// After any other, nothing of the request has left.
    pub fn may_have_arrived(self) -> bool {
        matches!(self, Self::ConnectionLost | Self::Timeout)
    }
}

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

impl Network {
    /// Trusts these beside the system's.
    pub fn with_roots(extra_roots: Vec<CertificateDer<'static>>) -> Self {
        Self { extra_roots, ..Self::default() }
    }

    pub fn extra_roots(&self) -> &[CertificateDer<'static>] {
        &self.extra_roots
    }

    /// The host's addresses that may be dialled, for a library that makes its own connection.
    pub async fn resolve(
        host: &Host,
        port: u16,
        reach: AddressPolicy,
    ) -> Result<Vec<SocketAddr>, NetError> {
        address::filter_allowed(look_up(host, port).await?, reach, true)
    }

    /// For a protocol other than HTTP, which takes no proxy.
    pub async fn connect_tls(
        &self,
        host: &Host,
        port: u16,
        reach: AddressPolicy,
        identity: Option<ClientCertificate>,
    ) -> Result<Box<dyn Stream>, NetError> {
        with_connect_timeout(async {
            let stream = dial(&Self::resolve(host, port, reach).await?).await?;
            self.start_tls(stream, host, identity).await
        })
        .await
    }
}

async fn with_connect_timeout<T>(
    connecting: impl Future<Output = Result<T, NetError>>,
) -> Result<T, NetError> {
    timeout(CONNECT_TIMEOUT, connecting).await.unwrap_or(Err(NetError::Unreachable))
}

async fn look_up(host: &Host, port: u16) -> Result<Vec<SocketAddr>, NetError> {
    match host {
        Host::Ipv4(ip) => Ok(vec![(*ip, port).into()]),
        Host::Ipv6(ip) => Ok(vec![(*ip, port).into()]),
        Host::Domain(name) => {
            let found = tokio::net::lookup_host((&**name, port)).await;
            found.map(Iterator::collect).map_err(|_| NetError::Unreachable)
        }
    }
}

async fn dial(addresses: &[SocketAddr]) -> Result<Box<dyn Stream>, NetError> {
    /// A network that drops IPv6 silently must leave time for IPv4.
    const PER_ADDRESS_TIMEOUT: Duration = Duration::from_secs(4);
    let first_of_family = |is_v6| addresses.iter().find(move |address| address.is_ipv6() == is_v6);
    let mut ordered: Vec<_> = addresses.iter().collect();
    ordered.sort_by_key(|address| first_of_family(address.is_ipv6()) != Some(address));
    for address in ordered {
        let share = if addresses.len() > 1 { PER_ADDRESS_TIMEOUT } else { CONNECT_TIMEOUT };
        if let Ok(Ok(stream)) = timeout(share, TcpStream::connect(address)).await {
            stream.set_nodelay(true).map_err(|_| NetError::Unreachable)?;
            return Ok(Box::new(stream));
        }
    }
    Err(NetError::Unreachable)
}
