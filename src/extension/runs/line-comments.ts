import { randomUUID } from 'node:crypto';
import type * as vscode from 'vscode';
import type { LineComment } from '../../engine/overview/line-comments';
import { Signal } from '../../engine/system/signal';
import type { DiffOf } from './documents';

const KEY = 'line comments';

type Attempt = Omit<DiffOf, 'work'>;

export interface PendingLineComment extends LineComment, Attempt {
  readonly id: string;
  /** The agent that it is for. Comments that earlier versions of Vis stored have none. */
  readonly author?: string;
}

/** Comments on a job's diff. Each waits, through reloads and new versions of the work, while its agent has the job. */
export class LineComments {
  readonly changes = new Signal();

  constructor(
    private readonly state: vscode.Memento,
    /** Names the agent that has an attempt now: `null` if none does, `undefined` if its folder is not open. */
    private readonly authorOf: (attempt: Attempt) => string | null | undefined,
  ) {}

  on({ root, env, ref, attempt }: Attempt): PendingLineComment[] {
    return this.all.filter(
      (each) =>
        each.root === root && each.env === env && each.ref === ref && each.attempt === attempt,
    );
  }

  /** Resolves to false if no agent has the attempt, and so none could be sent the comment. */
  async add({ root, env, ref, attempt }: Attempt, comment: LineComment): Promise<boolean> {
    const on = { root, env, ref, attempt };
    const author = this.authorOf(on);
    if (author) await this.save([...this.all, { id: randomUUID(), author, ...on, ...comment }]);
    return !!author;
  }

  remove(gone: readonly { id?: string }[]): Promise<void> {
    return this.save(this.all.filter(({ id }) => !gone.some((each) => each.id === id)));
  }

  private get all(): PendingLineComment[] {
    return this.state.get<PendingLineComment[]>(KEY, []).filter((each) => {
      const author = this.authorOf(each);
      return author === undefined || each.author === undefined || each.author === author;
    });
  }

  private async save(comments: PendingLineComment[]): Promise<void> {
    await this.state.update(KEY, comments);
    this.changes.emit();
  }
}
