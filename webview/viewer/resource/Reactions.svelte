<script lang="ts">
  import type { Summary } from '../../../src/engine/record/resource';
  import { store } from '../store.svelte';
  import { AUTHORS } from '../words';

  let { reactions }: { reactions: readonly Summary[] } = $props();
</script>

{#if reactions.length > 0}
  <p class="inline wrap">
    {#each reactions as { type, ref, title, data } (ref)}
      {#if data.author === 'user' && store.writable}
        <button
          class="clipped"
          title="Take Back"
          aria-label="Take back {title}"
          onclick={() => store.ask({ ask: 'request', type, action: 'delete', n: ref })}
        >
          {title}
        </button>
      {:else}
        <span class="clipped" title={AUTHORS[String(data.author)]}>{title}</span>
      {/if}
    {/each}
  </p>
{/if}

<style>
  span,
  button {
    padding: 0 7px;
    border: 1px solid var(--line);
    border-radius: 10px;
  }
</style>
