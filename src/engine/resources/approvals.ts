import { join } from 'node:path';
import { identityOf } from '../record/names';
import type { VisRecord } from '../record/record';
import { type Actor, isOpen, stemOf, type Resource, type Summary } from '../record/resource';
import { parseJsonOrSkip, writeJson } from '../system/files';
import { sha256 } from '../system/hash';
import { type PartsIndex, partsOf, wholeOf } from './parts';
import type { ResourceType } from './types/type';
import { wordingOf } from './version';

export type ApprovalStatus = 'approved' | 'changed' | 'none';

interface Approval {
  readonly hash: string;
  /** Kept so that the user can see what has changed since. */
  readonly body: string;
  /** The identities of the parts that it had. The first release kept none. */
  readonly parts?: readonly string[];
  /** By the identity of each part, later additions too. Releases up to 0.1.0 kept none. */
  readonly texts?: Readonly<Record<string, ApprovedText>>;
}

export interface ApprovedText {
  /** As the user approved it or last wrote it. */
  readonly title: string;
  readonly body: string;
  /** Of the wording that counts as approved now, which includes what agents have added. */
  readonly hash: string;
}

/** As much of an environment as approvals need. */
interface ApprovalsHost extends PartsIndex {
  readonly record: VisRecord;
  readonly name: string;
  readIfThere(reference: string): Resource | undefined;
}

/** A summary is replaced whenever its file changes, so each text is read once. */
const wordingHashes = new WeakMap<Summary, string>();

/** What this user approved, and in which words. It lies outside the repository: no clone has it. */
export class Approvals {
  private readonly parsed = new Map<string, { text: string; approval: Approval }>();

  constructor(private readonly environment: ApprovalsHost) {}

  give(type: ResourceType, resource: Resource): void {
    const texts = this.textsOf(resource);
    const [hash, parts] = [hashOf(type, resource), Object.keys(texts)];
    this.stage(resource, { hash, body: resource.body, parts, texts });
  }

  /** Whether `part` was there when the user approved, and is no later addition. */
  covers(resource: Summary, part: Summary): boolean {
    return this.read(resource)?.parts?.includes(keyOf(part)) ?? false;
  }

  /** Makes it count as changed since approval, though its own text has not. */
  invalidate(resource: Summary): void {
    const approval = this.read(resource);
    if (approval) this.stage(resource, { ...approval, hash: '' });
  }

  withdraw(resource: Summary): void {
    this.environment.record.stagePrivate(this.path(resource), null);
  }

  /** Of its own text. Each part stands by itself: see `changedParts`. */
  statusOf(type: ResourceType, resource: Resource): ApprovalStatus {
    const approval = this.read(resource);
    if (!approval) return 'none';
    return approval.hash === hashOf(type, resource) ? 'approved' : 'changed';
  }

  approvedBody(resource: Summary): string | undefined {
    return this.read(resource)?.body;
  }

  /** `undefined` for a part that came from outside Vis after the approval. */
  approvedText(whole: Summary, part: Summary): ApprovedText | undefined {
    return this.read(whole)?.texts?.[keyOf(part)];
  }

  /** Tells whether a part's text needs approval again. Given a whole `Resource`, it judges that very text. */
  changeTest(whole: Summary): (part: Summary | Resource) => boolean {
    const texts = this.read(whole)?.texts;
    return (part) => !!texts && texts[keyOf(part)]?.hash !== this.wordingHash(part);
  }

  /** The open parts whose text needs approval again. */
  changedParts(whole: Summary): Summary[] {
    return partsOf(this.environment, whole).filter(isOpen).filter(this.changeTest(whole));
  }

  /**
   * Carries the approval over a change to a part that was made through Vis. A text that needed
   * approval still does, and so does one from which an agent took something that the user approved.
   */
  followEdit(before: Resource | null, after: Resource, actor: Actor): void {
    const whole = wholeOf(this.environment, after);
    const approval = whole && this.read(whole);
    if (!approval) return;
    const texts = approval.texts ?? this.textsOf(whole, before);
    const known = before ? texts[keyOf(before)] : undefined;
    const wasPart =
      before?.deleted === null && wholeOf(this.environment, before)?.ref === whole.ref;
    let text = textOf(after);
    if (before && (known ?? wasPart)) {
      if (known?.hash !== hashOfWording(before)) return;
      if (actor !== 'user' && approval.parts?.includes(keyOf(before)))
        text = keepsAll(known, after) ? { ...known, hash: text.hash } : known;
    }
    if (approval.texts?.[keyOf(after)]?.hash !== text.hash)
      this.stage(whole, { ...approval, texts: { ...texts, [keyOf(after)]: text } });
  }

  /** Has an approval from before parts' texts were kept cover them as they are now. Needs no lock. */
  recordCurrentTexts(whole: Summary): void {
    const approval = this.read(whole);
    if (!approval || approval.texts) return;
    const file = join(this.environment.record.state, this.path(whole));
    writeJson(file, { ...approval, texts: this.textsOf(whole) }, { durable: true });
  }

  /** `earlier` stands in for the part that is being changed. */
  private textsOf(whole: Summary, earlier?: Resource | null): Record<string, ApprovedText> {
    const parts = partsOf(this.environment, whole).flatMap(({ ref }) =>
      ref === earlier?.ref ? earlier : (this.environment.readIfThere(ref) ?? []),
    );
    return Object.fromEntries(parts.map((part) => [keyOf(part), textOf(part)]));
  }

  private wordingHash(part: Summary | Resource): string {
    if ('body' in part) return hashOfWording(part);
    const known = wordingHashes.get(part);
    if (known !== undefined) return known;
    const read = this.environment.readIfThere(part.ref);
    if (!read) return '';
    const hash = hashOfWording(read);
    wordingHashes.set(part, hash);
    return hash;
  }

  /** A damaged approval releases nothing, and approving again repairs it. */
  private read(resource: Summary): Approval | undefined {
    const { record } = this.environment;
    const path = this.path(resource);
    const text = record.readPrivate(path);
    if (text === undefined) return undefined;
    const known = this.parsed.get(path);
    if (known?.text === text) return known.approval;
    const approval = parseJsonOrSkip<Approval>(join(record.state, path), text);
    if (approval) this.parsed.set(path, { text, approval });
    return approval;
  }

  private stage(resource: Summary, approval: Approval): void {
    const [path, text] = [this.path(resource), JSON.stringify(approval)];
    this.environment.record.stagePrivate(path, text);
    this.parsed.set(path, { text, approval });
  }

  private path(resource: Summary): string {
    return `approvals/${this.environment.name}/${resource.type}/${keyOf(resource)}.json`;
  }
}

function keyOf({ ref }: Summary): string {
  return identityOf(stemOf(ref));
}

function textOf(part: Resource): ApprovedText {
  return { title: part.title, body: part.body, hash: hashOfWording(part) };
}

/** Ticking a criterion, or adding lines, leaves all that was approved standing. */
function keepsAll(approved: ApprovedText, { title, body }: Resource): boolean {
  const kept = new Set(['', ...wordingOf(body).map((line) => line.trim())]);
  return (
    title === approved.title && wordingOf(approved.body).every((line) => kept.has(line.trim()))
  );
}

function hashOfWording({ title, body }: Resource): string {
  return sha256(JSON.stringify([title, wordingOf(body)]));
}

function hashOf(type: ResourceType, { body, data }: Resource): string {
  const fields = Object.keys(type.fields).filter((name) => type.fields[name]?.approved);
  return sha256(JSON.stringify([wordingOf(body), fields.map((name) => data[name])]));
}
