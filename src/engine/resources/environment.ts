import { join } from 'node:path';
import type { Collection } from '../record/collection';
import { readBack, resourceOf } from '../record/markdown/decode';
import { ENVIRONMENTS } from '../record/layout';
import type { Marks } from '../record/marks';
import { checkEnvironmentName, type VisRecord } from '../record/record';
import {
  isOpen,
  stemOf,
  typeCalled,
  type Problem,
  type Resource,
  type Summary,
} from '../record/resource';
import { Refusal, see, UsageError } from '../system/errors';
import { fileStamp } from '../system/files';
import { unknownName } from '../system/nearest';
import { Approvals, type ApprovalStatus } from './approvals';
import { manifestOf, type Manifest } from './types/manifest';
import { partsOf } from './parts';
import { readSettings, type FeatureNames, type RecordSettings } from './settings/settings';
import { synonymOf } from './types/synonyms';
import { isApprovable, type ResourceType } from './types/type';
import { versionOf, versionOfParts } from './version';

const REFERENCE = /^(?:([a-z][a-z\d-]*)\/|([a-z][a-z\d-]*) (?=#?\d+$))?#?(.*?)(?:\.md)?$/is;

/** One environment of the record, for reading. Every change goes through a `Controller`. */
export class Environment {
  readonly approvals: Approvals;
  readonly settingsPath: string;
  private loaded: { readonly stamp: string; readonly settings: RecordSettings } | undefined;
  private memory = { revision: -1, byType: new Map<string | undefined, Map<string, Summary>>() };

  constructor(
    readonly record: VisRecord,
    readonly name: string,
    /** The user's private state for this workspace. */
    readonly state: string,
    private readonly features: FeatureNames,
    /** Gives another environment of the same record. */
    readonly sibling: (name: string) => Environment,
  ) {
    checkEnvironmentName(name);
    this.approvals = new Approvals(this);
    this.settingsPath = `${ENVIRONMENTS}/${name}/settings.json`;
  }

  get root(): string {
    return this.record.layout.root;
  }

  get settings(): RecordSettings {
    return this.loaded?.settings ?? this.reloadSettings();
  }

  /** The same object as before, unless the file has changed. */
  reloadSettings(): RecordSettings {
    const stamp = fileStamp(join(this.root, this.settingsPath));
    if (this.loaded?.stamp !== stamp) {
      const settings = readSettings(this.record.layout, this.settingsPath, this.features);
      this.loaded = { stamp, settings };
      this.memory.revision = -1;
    }
    return this.loaded.settings;
  }

  get types(): readonly ResourceType[] {
    return this.settings.types;
  }

  manifest(): Manifest {
    return manifestOf(this.types);
  }

  isOn(feature: string): boolean {
    return this.settings.features[feature] !== false;
  }

  findType(name: string): ResourceType | undefined {
    return this.types.find((type) => type.name === name);
  }

  type(name: string): ResourceType {
    const type = this.findType(name);
    if (type) return type;
    const known = this.typeNames();
    throw new UsageError(unknownName('type', name, known, synonymOf(name, known)));
  }

  collection(type: string): Collection {
    return this.record.collection(this.name, type, this.type(type).fields);
  }

  marks(type: string): Marks {
    return this.collection(type).marks;
  }

  /** Completed and deleted ones too, by number. */
  all(type: string): readonly Summary[] {
    return this.collection(type).all();
  }

  open(type: string): Summary[] {
    return this.all(type).filter(isOpen);
  }

  problems(): Problem[] {
    const inFiles = this.types.flatMap(({ name }) => this.collection(name).problems());
    return [...this.settings.problems, ...inFiles];
  }

  /** What a reference means, if exactly one readable resource. A bare number is of type `of`. */
  resolve(reference: string | null, of?: string): Summary | undefined {
    if (reference === null) return undefined;
    const known = this.resolved(of).get(reference);
    if (known) return known;
    const found = this.lookUp(reference, of);
    if (found) this.resolved(of).set(reference, found);
    return found;
  }

  /** Readiness asks for thousands at a time, and the answers hold until a file changes. */
  private resolved(of?: string): Map<string, Summary> {
    const { revision } = this.record;
    if (this.memory.revision !== revision) this.memory = { revision, byType: new Map() };
    const known = this.memory.byType.get(of);
    if (known) return known;
    const fresh = new Map<string, Summary>();
    this.memory.byType.set(of, fresh);
    return fresh;
  }

  private lookUp(reference: string, of?: string): Summary | undefined {
    const { type, handle, whole } = this.parse(reference, of);
    if (type === undefined || !this.findType(type)) return undefined;
    const collection = this.collection(type);
    const [stem, another] = collection.stems.matching(handle, whole);
    if (stem === undefined || another !== undefined) return undefined;
    return collection.get(stem)?.summary ?? undefined;
  }

  /** Every file that answers to a reference, readable or not, as `type/stem`. */
  candidates(reference: string, of: string): string[] {
    const { type = of, handle, whole } = this.parse(reference, of);
    const stems = this.findType(type) ? this.collection(type).stems.matching(handle, whole) : [];
    return stems.map((stem) => `${type}/${stem}`);
  }

  mayExist(reference: string, of: string): boolean {
    return this.candidates(reference, of).length > 0;
  }

  /** The resource whole, as it is on disk now. Refuses one that is missing, ambiguous or broken. */
  read(reference: string | number, of?: string): Resource {
    const { type, handle, whole } = this.parse(String(reference), of);
    if (type === undefined)
      throw new UsageError(`"${reference}" names no type: write it as todo/4.`);
    const collection = this.collection(type);
    const stem = this.locate(collection, handle, whole);
    return resourceOf(collection.read(stem));
  }

  /** The same, or nothing. Git may take a file away between any two looks at it. */
  readIfThere(reference: string | null): Resource | undefined {
    try {
      return reference === null ? undefined : this.read(reference);
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }

  /** What to type after the type to mean this resource: its number, unless another shares that. */
  handle({ type, n, ref }: Pick<Summary, 'type' | 'n' | 'ref'>): string {
    const shared = n === null || this.collection(type).stems.matching(String(n)).length > 1;
    if (!shared) return String(n);
    return /^\d+$/.test(stemOf(ref)) ? ref : stemOf(ref);
  }

  /** Whether this user has approved the resource, and in the words that it now has. */
  approval(resource: Summary): ApprovalStatus {
    const whole = this.readIfThere(resource.ref);
    return whole ? this.approvals.statusOf(this.type(resource.type), whole) : 'none';
  }

  /**
   * Stands for what a person reads in the resource: on disk now, or in this text of its file. After
   * a dot comes the same for its parts, if it is something that the user approves.
   */
  version(resource: Summary, text?: string): string {
    const { type, ref, path } = resource;
    const of = this.type(type);
    const whole =
      text === undefined
        ? this.read(ref)
        : resourceOf(readBack(text, { type, stem: stemOf(ref), path }, of.fields));
    if (!isApprovable(of)) return versionOf(of, whole);
    const parts = partsOf(this, resource).flatMap((part) => this.readIfThere(part.ref) ?? []);
    return `${versionOf(of, whole)}.${versionOfParts(parts.map((part) => [this.type(part.type), part]))}`;
  }

  /** Takes `todo/003-slug-k3f9`, `todo/3`, `todo 3`, `#3` and `3`. `whole` means the form `type/stem`. */
  private parse(text: string, of?: string): { type?: string; handle: string; whole: boolean } {
    const [, slashed, spaced, handle = ''] = REFERENCE.exec(text.trim()) ?? [];
    const typed = (slashed ?? spaced)?.toLowerCase() ?? of;
    const known = typed?.includes('-') ? typeCalled(typed, this.typeNames()) : undefined;
    return { type: known ?? typed, handle, whole: slashed !== undefined };
  }

  private typeNames(): string[] {
    return this.types.map(({ name }) => name);
  }

  private locate(collection: Collection, handle: string, whole: boolean): string {
    const { type } = collection.options;
    const present = collection.stems
      .matching(handle, whole)
      .filter((stem) => collection.refresh(stem));
    const stems = present.length > 0 ? present : collection.relist().matching(handle, whole);
    const [stem, another] = stems;
    if (stem === undefined) {
      throw new Refusal(`There is no ${type} ${handle}.`, see(`vis ${type} list --all`));
    }
    if (another === undefined) return stem;
    throw new Refusal(
      `${type} ${handle} is ambiguous: ${stems.map((each) => `${type}/${each}`).join(' and ')}. ` +
        'Name one of those, or renumber the younger with: vis doctor --fix',
    );
  }
}
