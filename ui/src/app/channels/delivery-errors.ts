/** Describes why a delivery to a channel failed. "Provider" here is the channel's service. */

import type { DeliveryErrorCode } from "../../api/types";

/** Each way in which an attempt at a delivery can fail, in a few words. */
export const DELIVERY_ERROR_LABELS: Record<DeliveryErrorCode, string> = {
  network_error: "no connection",
  timeout: "no answer in time",
  tls_error: "no trusted TLS connection",
  proxy_error: "the proxy failed",
  address_refused: "the address is not allowed",
  private_address: "the address is private",
  redirected: "redirected elsewhere",
  unauthorized: "the credentials were refused",
  passwords_disabled: "the server takes no passwords",
  protocol_unsupported: "the broker lacks MQTT 5",
  not_found: "unknown address or recipient",
  rejected: "the message was refused",
  rate_limited: "over the provider's limit",
  provider_error: "the provider had an error",
  bad_acknowledgement: "not confirmed",
  receiver_conflict: "another program uses the bot",
  configuration_invalid: "the settings are invalid",
  provider_disabled: "turned off",
  provider_secrets_unreadable: "the secrets could not be decrypted",
  interrupted: "AgentNotify stopped meanwhile",
};
