import { createHash } from 'node:crypto';
import { identityOf } from '../record/names';
import type { VisRecord } from '../record/record';
import { stemOf, type Resource, type Summary } from '../record/resource';
import type { ResourceType } from './type';

interface Approval {
  readonly hash: string;
  /** Kept so that the user can see what has changed since. */
  readonly body: string;
}

/** What this user approved, and in which words. It lies outside the repository: no clone has it. */
export class Approvals {
  constructor(
    private readonly record: VisRecord,
    private readonly env: string,
  ) {}

  give(type: ResourceType, resource: Resource): void {
    const approval: Approval = { hash: hashOf(type, resource), body: resource.body };
    this.record.stagePrivate(this.path(resource), JSON.stringify(approval));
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
    return text ? (JSON.parse(text) as Approval) : undefined;
  }

  private path({ type, ref }: Summary): string {
    return `approvals/${this.env}/${type}/${identityOf(stemOf(ref))}.json`;
  }
}

/** Ticking a checkbox is no rewrite, and nor is an editor's trimming of blanks. */
function hashOf(type: ResourceType, { body, data }: Resource): string {
  const lines = body.trim().split('\n');
  const text = lines.map((line) =>
    line.trimEnd().replace(/^([\s>]*(?:[-*+]|\d+[.)]) +)\[[xX]\]/, '$1[ ]'),
  );
  const fields = Object.keys(type.fields).filter((name) => type.fields[name]?.approved);
  const covered = [text, fields.map((name) => data[name])];
  return createHash('sha256').update(JSON.stringify(covered)).digest('hex');
}
