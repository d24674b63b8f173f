<script lang="ts">
  import type { Summary } from '../../../src/engine/record/resource';
  import { AUTHORS } from '../words';

  let { reactions }: { reactions: readonly Summary[] } = $props();
</script>

{#if reactions.length > 0}
  <p>
    {#each reactions as { ref, title, data } (ref)}
      <span class="clipped" title={AUTHORS[String(data.author)]}>{title}</span>
    {/each}
  </p>
{/if}

<style>
  p {
    display: flex;
    flex-wrap: wrap;
    gap: 4px;
  }
  span {
    padding: 0 7px;
    border: 1px solid var(--line);
    border-radius: 10px;
  }
</style>
