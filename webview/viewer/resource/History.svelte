<!-- @component Who has worked on a to-do, and what Vis said to them. -->
<script lang="ts">
  import { inEditorWords, seatName } from '../../../src/engine/overview/labels';
  import { type Summary, textField } from '../../../src/engine/record/resource';
  import { ago } from '../../ui/clock.svelte';
  import Icon from '../../ui/Icon.svelte';
  import { store } from '../store.svelte';

  let { history }: { history: readonly Summary[] } = $props();

  function lineOf(each: Summary): string {
    if (each.type !== 'work') return `Vis said: ${inEditorWords(each.title)}`;
    const seat = textField(each, 'seat');
    return `${seat ? seatName(seat) : 'You'} ${each.completed ? 'worked on it' : 'started on it'}${each.outcome ? `: ${each.outcome}` : ''}`;
  }
</script>

{#if history.length > 0}
  <section>
    <h2 class="caption">History</h2>
    {#each history as each (each.ref)}
      <button onclick={() => store.command('open', { ref: each.ref })}>
        <Icon name={store.typeNamed(each.type)?.icon ?? 'note'} />
        <span class="clipped line">{lineOf(each)}</span>
        <span class="muted">{ago(each.created)}</span>
      </button>
    {/each}
  </section>
{/if}

<style>
  button {
    display: flex;
    gap: 8px;
    align-items: center;
    width: 100%;
    padding: 3px 4px;
    font-size: 13px;
    white-space: nowrap;
  }
  button:hover {
    background: var(--vscode-list-hoverBackground);
  }
  .line {
    flex: 1;
  }
</style>
