<script lang="ts">
  let { name }: { name: string } = $props();
</script>

<span class="codicon codicon-{name}" aria-hidden="true"></span>

<style>
  span.codicon {
    flex: none;
    vertical-align: text-bottom;
  }
</style>
