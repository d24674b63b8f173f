import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import type { Summary } from '../../engine/record/resource';
import { holdsPlace, locate } from '../../engine/resources/comments/anchor';
import { Scheduler } from '../../engine/system/scheduler';
import { uriOf } from '../files';
import type { Host } from '../host';
import { openOutlines, OUTLINE, outlineAt } from '../outline/document';
import { discussionsOf, type Discussion, type DiscussionComment } from './discussions';

const AFTER_TYPING_MS = 300;
const SCHEMES = ['file', OUTLINE];

/** A comment as VS Code hands it back to a command. */
export interface ShownComment extends vscode.Comment {
  readonly remark: DiscussionComment;
}

interface Shown {
  readonly thread: vscode.CommentThread;
  discussion: Discussion;
  /** The version of the document in which its quote was last looked for. */
  placedIn?: number;
}

/** Keeps VS Code's comment threads the same as the record's, each where its text now stands. */
export class Threads {
  private readonly controller: vscode.CommentController;
  private readonly shown = new Map<string, Shown>();

  constructor(private readonly host: Host) {
    const { folders, drafts } = host;
    this.controller = host.own(vscode.comments.createCommentController('vis', 'Vis'));
    this.controller.options = { prompt: 'Reply…', placeHolder: 'Write to the agent' };
    const scheduler = new Scheduler(() => this.refresh(), host.log);
    folders.onChange(({ change }) => change.reset && this.offerRanges());
    folders.onAnyChange(() => scheduler.soon(30));
    drafts.changes.on(() => scheduler.soon());
    host.own(
      vscode.workspace.onDidOpenTextDocument((document) => {
        // A document that is opened again counts its versions from 1 again.
        for (const shown of this.shown.values()) shown.placedIn = undefined;
        this.place(document);
        if (SCHEMES.includes(document.uri.scheme)) scheduler.soon(30);
      }),
    );
    let typing: NodeJS.Timeout | undefined;
    host.own(
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (!SCHEMES.includes(document.uri.scheme)) return;
        clearTimeout(typing);
        typing = setTimeout(() => this.placeAll(), AFTER_TYPING_MS);
      }),
    );
  }

  /** `undefined` for a thread that the user has only just begun. */
  discussionIn(thread: vscode.CommentThread): Discussion | undefined {
    return [...this.shown.values()].find((each) => each.thread === thread)?.discussion;
  }

  /** Shows `next` in place of the comment that stands for the same remark. */
  replace(next: ShownComment): void {
    const same = ({ remark }: ShownComment): boolean => isSame(remark, next.remark);
    for (const { thread } of this.shown.values()) {
      const comments = thread.comments as ShownComment[];
      if (comments.some(same)) thread.comments = comments.map((each) => (same(each) ? next : each));
    }
  }

  /** Setting the provider makes VS Code ask it again. */
  private offerRanges(): void {
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        vscode.workspace.isTrusted &&
        (this.host.folders.containing(uri) ?? outlineAt(this.host.folders, uri))
          ? [new vscode.Range(0, 0, lineCount - 1, 0)]
          : [],
    };
  }

  private refresh(): void {
    const { folders, drafts } = this.host;
    const keys = new Set<string>();
    const showAll = (engine: Engine, plan?: Summary, outline?: vscode.Uri): void => {
      for (const discussion of discussionsOf(engine, drafts.of(engine), plan)) {
        keys.add(discussion.key);
        this.show(outline ?? this.uriOf(engine, discussion), discussion);
      }
    };
    for (const engine of folders.all) showAll(engine);
    for (const { uri } of openOutlines()) {
      const outline = outlineAt(folders, uri);
      if (outline) showAll(outline.engine, outline.plan, uri);
    }
    for (const [key, { thread }] of this.shown) {
      if (keys.has(key)) continue;
      thread.dispose();
      this.shown.delete(key);
    }
    this.placeAll();
  }

  /** A file that git or an agent has moved is recognised by its text, once the user opens it. */
  private uriOf(engine: Engine, { key, file, quote, context }: Discussion): vscode.Uri {
    const named = uriOf(engine, file);
    if (!quote || !context || existsSync(named.fsPath)) return named;
    const found = this.shown.get(key)?.thread.uri;
    if (found && existsSync(found.fsPath)) return found;
    const moved = vscode.workspace.textDocuments.find(
      (document) =>
        this.host.folders.containing(document.uri) === engine &&
        existsSync(document.uri.fsPath) &&
        holdsPlace(document.getText(), quote, context),
    );
    return moved?.uri ?? named;
  }

  private show(uri: vscode.Uri, discussion: Discussion): void {
    const { key, line, resolved, remarks, ref } = discussion;
    let before = this.shown.get(key);
    if (before && before.thread.uri.toString() !== uri.toString())
      before = void before.thread.dispose();
    if (JSON.stringify(before?.discussion) === JSON.stringify(discussion)) return;
    const range = new vscode.Range((line ?? 1) - 1, 0, (line ?? 1) - 1, 0);
    // One that the user is editing stays as it is, with what they have typed.
    const editing = ((before?.thread.comments ?? []) as ShownComment[]).filter(
      ({ mode }) => mode === vscode.CommentMode.Editing,
    );
    const comments = remarks.map(
      (remark) => editing.find((old) => isSame(old.remark, remark)) ?? commentOf(remark),
    );
    // A thread that is born empty opens its reply box.
    const thread = before?.thread ?? this.controller.createCommentThread(uri, range, comments);
    thread.comments = comments;
    const { Collapsed, Expanded } = vscode.CommentThreadCollapsibleState;
    if (resolved !== before?.discussion.resolved) {
      thread.collapsibleState = resolved || line === null ? Collapsed : Expanded;
    }
    thread.state = vscode.CommentThreadState[resolved ? 'Resolved' : 'Unresolved'];
    thread.contextValue = ref === undefined ? 'draft' : resolved ? 'resolved' : 'open';
    thread.canReply = ref !== undefined && vscode.workspace.isTrusted;
    this.shown.set(key, { thread, discussion, placedIn: before?.placedIn });
  }

  private placeAll(): void {
    for (const document of vscode.workspace.textDocuments) this.place(document);
  }

  private place(document: vscode.TextDocument): void {
    if (!SCHEMES.includes(document.uri.scheme)) return;
    for (const shown of this.shown.values()) {
      const { thread, discussion, placedIn } = shown;
      if (
        thread.uri.fsPath !== document.uri.fsPath ||
        thread.uri.query !== document.uri.query ||
        placedIn === document.version
      )
        continue;
      shown.placedIn = document.version;
      const { quote, line, context } = discussion;
      const span = quote?.trim()
        ? locate(document.getText(), quote, line ?? 1, context)
        : undefined;
      if (span)
        thread.range = new vscode.Range(
          document.positionAt(span.start),
          document.positionAt(span.end),
        );
      thread.label = span === null ? `Outdated. It was on: ${quote?.slice(0, 200)}` : 'Vis';
    }
  }
}

function isSame(a: DiscussionComment, b: DiscussionComment): boolean {
  return a.root === b.root && a.ref === b.ref && a.draft === b.draft;
}

/** It runs nothing. An image would be fetched unasked, so it shows as a link. */
export function untrustedMarkdown(text: string): vscode.MarkdownString {
  return new vscode.MarkdownString(text.replaceAll('![', '!\u200b['));
}

export function commentOf(remark: DiscussionComment): ShownComment {
  const { text, by, created, state } = remark;
  return {
    body: untrustedMarkdown(text),
    author: { name: by },
    mode: vscode.CommentMode.Preview,
    label: state || undefined,
    timestamp: created ? new Date(created) : undefined,
    contextValue: by === 'You' ? 'own' : 'other',
    remark,
  };
}
