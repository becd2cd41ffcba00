import { SvelteMap } from "svelte/reactivity";
import type { Api } from "../../api/client";
import type { Channel, Pairing } from "../../api/types";

/**
 * The code of each pairing that is under way, by channel, and the channel's `pairedAt` when it was
 * made. The broker gives a code only once, so it is kept while the person looks at other pages.
 */
const codes = new SvelteMap<string, { pairing: Pairing; pairedAt: string | null }>();

/** A code is a secret and goes with a reload. Under this key stays the mark that there was one. */
const markKey = (id: string): string => `agentnotify.pairing.${id}`;

/** An invitation is the pairing of one channel with a phone, from its code to its end. */
export class Invitation {
  private markedAt = $state<string | null>(null);

  constructor(private readonly channel: () => Channel) {
    this.markedAt = localStorage.getItem(markKey(channel().id));
  }

  /** The code to show, until the channel is paired anew or the person is done with it. */
  get pairing(): Pairing | null {
    return this.isOvertaken ? null : (codes.get(this.channel().id)?.pairing ?? null);
  }

  /** Whether the phone answered the code. */
  get wasHeard(): boolean {
    return this.isOvertaken && !!codes.get(this.channel().id)?.pairing.expiresAt;
  }

  /** Whether the channel sends to a code that was lost before the person was done with it. */
  get wasLost(): boolean {
    return !this.pairing && this.markedAt !== null && this.markedAt === this.channel().pairedAt;
  }

  private get isOvertaken(): boolean {
    const { id, pairedAt } = this.channel();
    const code = codes.get(id);
    if (!code || pairedAt === null) return false;
    return code.pairedAt === null || Date.parse(pairedAt) > Date.parse(code.pairedAt);
  }

  async begin(api: Api): Promise<void> {
    const { id } = this.channel();
    const pairing = await api.pair(id);
    const { pairedAt } = await api.channel(id);
    codes.set(id, { pairing, pairedAt });
    // Where the broker does not wait to hear from the phone, it counts as paired from now on.
    if (pairing.expiresAt === null && pairedAt !== null) {
      localStorage.setItem(markKey(id), pairedAt);
      this.markedAt = pairedAt;
    }
  }

  end(): void {
    const { id } = this.channel();
    codes.delete(id);
    localStorage.removeItem(markKey(id));
    this.markedAt = null;
  }
}
