import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { identityOf } from '../record/names';
import type { VisRecord } from '../record/record';
import { stemOf, type Resource, type Summary } from '../record/resource';
import { parseJsonOrSkip } from '../system/files';
import type { ResourceType } from './type';
import { wordingOf } from './version';

interface Approval {
  readonly hash: string;
  /** Kept so that the user can see what has changed since. */
  readonly body: string;
  /** The identities of the parts that it had. The first release kept none. */
  readonly parts?: readonly string[];
}

/** What this user approved, and in which words. It lies outside the repository: no clone has it. */
export class Approvals {
  constructor(
    private readonly record: VisRecord,
    private readonly env: string,
  ) {}

  give(type: ResourceType, resource: Resource, parts: readonly Summary[]): void {
    const identities = parts.map(({ ref }) => identityOf(stemOf(ref)));
    const approval: Approval = {
      hash: hashOf(type, resource),
      body: resource.body,
      parts: identities,
    };
    this.record.stagePrivate(this.path(resource), JSON.stringify(approval));
  }

  /** Whether `part` was there when the user approved, and is no later addition. */
  covers(resource: Summary, part: Summary): boolean {
    return this.read(resource)?.parts?.includes(identityOf(stemOf(part.ref))) ?? false;
  }

  /** Makes it count as changed since approval, though its own text has not. */
  outdate(resource: Summary): void {
    const approval = this.read(resource);
    if (approval)
      this.record.stagePrivate(this.path(resource), JSON.stringify({ ...approval, hash: '' }));
  }

  withdraw(resource: Summary): void {
    this.record.stagePrivate(this.path(resource), null);
  }

  standing(type: ResourceType, resource: Resource): 'approved' | 'changed' | 'none' {
    const approval = this.read(resource);
    if (!approval) return 'none';
    return approval.hash === hashOf(type, resource) ? 'approved' : 'changed';
  }

  approvedBody(resource: Summary): string | undefined {
    return this.read(resource)?.body;
  }

  private read(resource: Summary): Approval | undefined {
    const text = this.record.readPrivate(this.path(resource));
    // A damaged approval releases nothing, and approving again repairs it.
    const file = join(this.record.state, this.path(resource));
    return text === undefined ? undefined : parseJsonOrSkip<Approval>(file, text);
  }

  private path({ type, ref }: Summary): string {
    return `approvals/${this.env}/${type}/${identityOf(stemOf(ref))}.json`;
  }
}

function hashOf(type: ResourceType, { body, data }: Resource): string {
  const fields = Object.keys(type.fields).filter((name) => type.fields[name]?.approved);
  const covered = [wordingOf(body), fields.map((name) => data[name])];
  return createHash('sha256').update(JSON.stringify(covered)).digest('hex');
}
