<!-- @component A request and all that came of it. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { WAKE_PREFIX } from '../../src/engine/agents/agent';
  import type { TurnView } from '../../src/engine/agents/chat/chat-view';
  import { counted } from '../../src/engine/system/text';
  import Code from './Code.svelte';
  import Edits from './Edits.svelte';
  import Fold from './Fold.svelte';
  import Iteration from './Iteration.svelte';
  import Note from './Note.svelte';
  import Part from './Part.svelte';
  import Prose from './Prose.svelte';
  import UserMessage from './UserMessage.svelte';
  import { store } from './store.svelte';

  interface Props {
    turn: TurnView;
    nested: boolean;
    /** Draws those of one step, or of the step under way. */
    subLoops: Snippet<[step?: number]>;
  }

  let { turn, nested, subLoops }: Props = $props();
  const steps = $derived(store.steps.get(turn.id) ?? []);
  const draft = $derived(turn.status === 'running' ? store.drafts.get(turn.session) : null);
</script>

<article>
  {#if turn.request.startsWith(WAKE_PREFIX)}
    <Fold icon="mail" label={turn.request.slice(WAKE_PREFIX.length)}>
      <Code text={turn.prompt} />
    </Fold>
  {:else if !nested || turn.kind === 'model'}
    <UserMessage
      text={turn.request}
      note={turn.imageCount > 0 ? counted(turn.imageCount, 'image') : undefined}
    />
  {/if}
  {#each turn.warnings as text (text)}<Note icon="warning" {text} />{/each}
  {#each steps as { step, thinking, response, blocks, remark, heard } (step)}
    <Iteration {thinking} {response} {blocks} />
    {@render subLoops(step)}
    {#if remark}<Note icon="info" text={remark} />{/if}
    {#if heard}<UserMessage text={heard} />{/if}
  {/each}
  {#each store.parts.get(turn.id) ?? [] as part, index (index)}
    {#if part}<Part {part} />{/if}
  {/each}
  {#if draft}
    {#if draft.notice}<Note icon="warning" text={draft.notice} />{/if}
    <Iteration {...draft} />
  {/if}
  {@render subLoops()}
  {#if turn.status === 'running'}
    {#if store.controls?.guest}
      {#if store.controls.state === 'working'}<Note icon="loading" text="Working…" />{/if}
    {:else if !draft}
      <Note icon="info" text="This turn is running in another window or terminal." />
    {:else if draft.running === null && !draft.asking}
      <Note icon="loading" text={draft.calling ? 'Writing code…' : 'Working…'} />
    {/if}
  {:else if turn.status === 'cancelled'}
    <Note icon="circle-slash" text="Stopped." />
  {:else if turn.status === 'interrupted'}
    <Note icon="circle-slash" text="Cut off, as Vis was closed or crashed." />
  {:else if turn.status === 'error' && turn.kind === 'command'}
    <Note icon="error" text={turn.answer.replaceAll('`', '')} />
  {:else if turn.status === 'error'}
    <Note icon="error" text={turn.answer} />
  {:else if turn.status === 'needs_input' || turn.kind === 'command'}
    <Prose text={turn.answer} />
  {/if}
  {#if turn.files.length > 0 && !nested}<Edits {turn} />{/if}
</article>

<style>
  article {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 6px;
  }
</style>
