// What a user token claims. Only the server can tell whether that is true.

export interface Claims {
  /** Empty if the text is no user token. */
  userId: string;
  /** Empty if the token leaves the name to its user. */
  name: string;
  expiresMs: number;
}

function textOf(hex = ""): string {
  const bytes = Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

/** A token is `user.ID.EXPIRY-SIGNATURE` or `user.ID.EXPIRY.VERSION.NAME-SIGNATURE`, in hexadecimal. */
export function claimsOf(token: string): Claims {
  // A header cannot carry any other characters.
  const [, id, rest = ""] = /^user\.((?:[0-9a-f]{2})+)\.([!-~]+)$/.exec(token) ?? [];
  const [micros = "", , name] = rest.replace(/-.*/, "").split(".");
  return { userId: textOf(id), name: textOf(name), expiresMs: Number.parseInt(micros, 16) / 1000 };
}

export const userNamedBy = (token: string): string => claimsOf(token).userId;
