// The name under which the visitor plays.
import { computed, signal } from "@preact/signals";
import { playerName, userId, userName } from "../visitor";

export const MAX_NAME = 64;

/** Read once for each visitor, so that what another tab types changes nothing here. */
const storedName = computed(() => playerName.get());
const typedName = signal<string | undefined>(undefined);
userId.subscribe(() => {
  typedName.value = undefined;
});

/** As last typed in this tab. Another tab may be another player. */
export const myName = computed(() => typedName.value ?? storedName.value);

export function rename(typed: string): void {
  typedName.value = typed;
  playerName.set(typed);
}

/** The name that a seat gets. The server puts the user token's in place of any other. */
export const seatName = (wanted = myName.value): string =>
  userName.value || wanted.replace(/\p{Cc}/gu, " ").trim();
