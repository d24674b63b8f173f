<script lang="ts">
  import type { Member } from '../../../src/engine/overview/page-data';
  import { nameOf } from '../../../src/engine/overview/labels';
  import { isOpen } from '../../../src/engine/record/resource';
  import Button from '../../ui/Button.svelte';
  import PendingComments from '../resource/PendingComments.svelte';
  import Thread from '../resource/Thread.svelte';
  import { menuFor } from '../selection.svelte';
  import State from '../State.svelte';
  import { store } from '../store.svelte';
  import Note from '../../ui/Note.svelte';

  interface Props {
    member: Member;
    editing: boolean;
    /** The phases that it can move to. */
    earlier: number | undefined;
    later: number | undefined;
  }

  let { member, editing, earlier, later }: Props = $props();

  const { resource, state, criteria, after, comments } = $derived(member);
  const { ref } = $derived(resource);
  const move = (phase = 1): unknown => store.ask({ ask: 'triage', refs: [ref], change: { phase } });
</script>

<li data-vscode-context={menuFor([ref])}>
  <span class="muted">#{resource.n}</span>
  <div>
    <button class="title opens" onclick={() => store.command('open', { ref })}>
      {resource.title}
    </button>
    <div class="small small-icons">
      {#each criteria as { text, ticked }, at (at)}
        {#if !ticked && resource.completed !== null}<Note>Not ticked: {text}</Note>
        {:else}<Note icon={ticked ? 'pass-filled' : 'circle-large-outline'}>{text}</Note>{/if}
      {/each}
      {#each after as first (first.ref)}
        <Note icon="indent">After {nameOf(first)}: {first.title}</Note>
      {/each}
    </div>
    <div class="threads">
      {#each comments as comment (comment.resource.ref)}<Thread {comment} />{/each}
      <PendingComments on={ref} />
    </div>
  </div>
  <p class="end inline small">
    {#if editing && isOpen(resource)}
      <span class="tools">
        <Button
          icon="arrow-up"
          label="Move to the Phase Before"
          disabled={!earlier}
          onclick={() => move(earlier)}
        />
        <Button
          icon="arrow-down"
          label="Move to the Next Phase"
          disabled={!later}
          onclick={() => move(later)}
        />
        <Button
          icon="indent"
          label="Choose What Comes First"
          onclick={() => store.command('setAfter', { ref })}
        />
        <Button
          icon="trash"
          label="Remove"
          onclick={() => store.ask({ ask: 'triage', refs: [ref], change: { remove: true } })}
        />
      </span>
    {/if}
    {#if state.seat}<span class="muted">{state.seat}</span>{/if}
    <State {state} />
  </p>
</li>

<style>
  li {
    display: grid;
    grid-template-columns: minmax(24px, auto) minmax(0, 1fr) auto;
    gap: 8px;
    align-items: start;
    padding: 6px 0;
    border-top: 1px solid var(--line);
    overflow-wrap: anywhere;
  }
  .threads {
    display: grid;
    gap: 6px;
  }
  .threads:has(:global(*)) {
    margin-top: 6px;
  }
  .end {
    gap: 8px;
    height: 19px;
  }
  .tools {
    display: flex;
    opacity: 0;
  }
  li:is(:hover, :focus-within) .tools {
    opacity: 1;
  }
</style>
