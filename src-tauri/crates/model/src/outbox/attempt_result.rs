//! How an attempt ends. No address, header or body is in any of this, so all of it may be kept.

use std::fmt;
use std::time::Duration;

pub type DeliveryResult = Result<DeliveryReceipt, DeliveryError>;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct DeliveryReceipt {
    pub status: Option<u16>,
    /// The provider's name for the message, where it can be changed later.
    pub message_id: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DeliveryError {
    pub code: DeliveryErrorCode,
    /// That of HTTP or SMTP, if the provider replied at all.
    pub status: Option<u16>,
    pub retry: Retry,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Retry {
    Never,
    Later,
    After(Duration),
}

word_enum!(DeliveryErrorCode as "errorCode" {
    #[default]
    NetworkError = "network_error",
    Timeout = "timeout",
    TlsError = "tls_error",
    ProxyError = "proxy_error",
    AddressRefused = "address_refused",
    PrivateAddress = "private_address",
    Redirected = "redirected",
    Unauthorized = "unauthorized",
    PasswordsDisabled = "passwords_disabled",
    ProtocolUnsupported = "protocol_unsupported",
    NotFound = "not_found",
    Rejected = "rejected",
    RateLimited = "rate_limited",
    ProviderError = "provider_error",
    BadAcknowledgement = "bad_acknowledgement",
    ReceiverConflict = "receiver_conflict",
    ConfigurationInvalid = "configuration_invalid",
    ProviderDisabled = "provider_disabled",
    ProviderSecretsUnreadable = "provider_secrets_unreadable",
    Interrupted = "interrupted",
});

impl DeliveryErrorCode {
    pub fn transient(self) -> DeliveryError {
        DeliveryError { code: self, status: None, retry: Retry::Later }
    }

    pub fn permanent(self) -> DeliveryError {
        self.transient().without_retry()
    }

    fn describe(self) -> &'static str {
        match self {
            Self::NetworkError => "the provider could not be reached, or the connection broke",
            Self::Timeout => "the provider did not answer in time",
            Self::TlsError => "no trusted TLS connection could be made",
            Self::ProxyError => "the proxy could not be reached, or refused",
            Self::AddressRefused => "its address is reserved, or is public and has no TLS",
            Self::PrivateAddress => "its address is private, which needs allowPrivateNetwork",
            Self::Redirected => "the provider redirects, and redirects are not followed",
            Self::Unauthorized => "the provider refused the credentials",
            Self::PasswordsDisabled => {
                "the server takes no password for this mailbox; ask its administrator to allow \
                 SMTP AUTH, or use another server"
            }
            Self::ProtocolUnsupported => "the broker does not speak MQTT 5",
            Self::NotFound => "the provider does not know this address or recipient",
            Self::Rejected => "the provider refused the message",
            Self::RateLimited => "the provider's rate limit or quota was reached",
            Self::ProviderError => "the provider had an error",
            Self::BadAcknowledgement => "the provider's reply did not confirm the message",
            Self::ReceiverConflict => "another program or a webhook receives this bot's updates",
            Self::ConfigurationInvalid => "the channel's settings are incomplete or invalid",
            Self::ProviderDisabled => "the channel or its route was turned off",
            Self::ProviderSecretsUnreadable => "the channel's secrets could not be decrypted",
            Self::Interrupted => "AgentNotify stopped while sending, so it may have arrived",
        }
    }
}

impl DeliveryError {
    /// The process ended in mid-attempt. A billed message may have been billed.
    pub fn interrupted(is_billed: bool) -> Self {
        let retry = if is_billed { Retry::Never } else { Retry::After(Duration::ZERO) };
        Self { retry, ..DeliveryErrorCode::Interrupted.transient() }
    }

    pub fn without_retry(self) -> Self {
        Self { retry: Retry::Never, ..self }
    }

    pub fn with_status(self, status: u16) -> Self {
        Self { status: Some(status), ..self }
    }
}

impl fmt::Display for DeliveryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code.describe())?;
        self.status.map_or(Ok(()), |status| write!(f, " (status {status})"))
    }
}
