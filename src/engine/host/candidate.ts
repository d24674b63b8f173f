import { renewShims } from '../agents/launch/shims';
import { reattachForks } from '../migrations/moved-forks';
import { steadyNow, withinTime } from '../system/clock';
import { ifWritable, messageOf, Refusal } from '../system/errors';
import { isInstalled, isNewer, type Release, releaseOf } from '../system/installation';
import type { Workspace } from './workspace';
import { callHolder } from '../service/calls';
import { Lease, leaseHolder, outranks } from '../service/lease';
import type { Owner, OwnerHost } from './owner';
import type { Secrets } from '../service/service';

/** How long a window that has given up the lease leaves it to the engine that asked. */
const BACK_OFF_MS = 5000;
/** The editor's secret storage is in its browser tab, and never answers once that is closed. */
const KEYS_MS = 5000;

export interface CandidateParts {
  createOwner(lease: Lease, host: OwnerHost): Owner;
  /** Runs before other processes' calls are answered. */
  prepare(): Promise<void>;
}

/** One engine's bid for the lease: when it takes it, and when it gives it up. */
export class LeaseCandidate {
  /** Set while this engine holds the lease. */
  owner: Owner | undefined;
  private readonly release: Release | undefined;
  private claiming: Promise<void> | undefined;
  private resigning = Promise.resolve();
  private backsOffUntil = 0;
  private disposed = false;

  /** `entrusted` is from the engine that it follows. */
  constructor(
    private readonly workspace: Workspace,
    private readonly host: OwnerHost,
    private readonly parts: CandidateParts,
    private entrusted: Secrets | undefined,
  ) {
    this.release = releaseOf(host.installation);
  }

  /** Takes the lease if it is free, and asks for it if this engine outranks the holder. */
  claim(): Promise<void> {
    return (this.claiming ??= this.attempt().finally(() => (this.claiming = undefined)));
  }

  /** Gives up the lease, and goes on as any other window. */
  resign(): Promise<void> {
    const { owner } = this;
    this.owner = undefined;
    if (owner) this.resigning = owner.dispose();
    return this.resigning;
  }

  /** An engine from an older release, in any folder, points the shims at itself when it starts an agent. */
  keepShimsCurrent(): void {
    const { home, installation } = this.host;
    if (this.owner) ifWritable(() => renewShims(home, installation));
  }

  /** Claims no more, and resolves once no claim is under way. */
  async withdraw(): Promise<void> {
    this.disposed = true;
    await Promise.allSettled([this.claiming]);
  }

  private async attempt(): Promise<void> {
    if (this.owner || this.disposed || steadyNow() < this.backsOffUntil) return;
    const { host, root, home, installation } = this.host;
    const { state, privateState } = this.workspace;
    if (privateState.isFolderGone) throw new Refusal(`${root} has been moved or deleted.`);
    const holder = leaseHolder(state);
    if (!isInstalled(installation)) {
      if (holder) return;
      throw new Refusal('This copy of Vis has been updated or removed. Reload the window.');
    }
    if (holder && outranks(host, this.release, holder)) {
      const reply = await callHolder(holder, 'handOver', [this.release]);
      this.entrusted = (reply?.value as Secrets | null | undefined) ?? this.entrusted;
    }
    const lease = Lease.take(state);
    if (!lease) return;
    try {
      privateState.migrate();
      await reattachForks(home, state, root);
      await this.serve(lease);
    } catch (error) {
      // A holder that answers nobody would keep every other engine out.
      if (this.owner) await this.resign();
      else lease.release();
      throw error;
    }
    await this.adopt();
  }

  private async serve(lease: Lease): Promise<void> {
    const { host, installation } = this.host;
    const owner = this.parts.createOwner(lease, { ...this.host, keys: (ids) => this.keys(ids) });
    this.owner = owner;
    if (this.entrusted) owner.service.entrust(this.entrusted);
    await this.parts.prepare();
    const handOver = (to?: Release): Secrets | null => this.handOver(owner, to);
    await lease.serve(
      { host, installation, release: this.release },
      { ...owner.service, handOver },
    );
  }

  private async adopt(): Promise<void> {
    await this.owner?.adopt();
    void this.owner?.runs.sweep();
  }

  /** A window gives way only to a newer Vis, or once its own files are gone. */
  private handOver(owner: Owner, to: Release | undefined): Secrets | null {
    const { host, installation } = this.host;
    const givesWay = host === 'editor' && (isNewer(to, this.release) || !isInstalled(installation));
    if (!givesWay) return owner.service.handOver();
    const { secrets } = owner;
    this.backsOffUntil = Infinity;
    void this.resign()
      .catch((error: unknown) => this.workspace.log.error(messageOf(error)))
      .finally(() => (this.backsOffUntil = steadyNow() + BACK_OFF_MS));
    return secrets;
  }

  /** Without an answer, the engine goes on with the keys that it has. */
  private keys(ids: string[]): Promise<Secrets['keys']> {
    return withinTime(this.host.keys?.(ids) ?? Promise.resolve({}), KEYS_MS, () => {
      this.workspace.log.info("The editor's secret storage does not answer. Going on without it.");
      return {};
    });
  }
}
