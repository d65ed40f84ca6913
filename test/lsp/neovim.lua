-- Drives the editor as a user would, after the set-up from the docs, and prints what happened as JSON.
local function wait(what, condition)
  assert(vim.wait(60000, condition, 10), "gave up waiting for " .. what)
end

local function line()
  return vim.api.nvim_get_current_line()
end

local seen = {}

vim.cmd.edit("src/agent.af")
wait("diagnostics", function() return #vim.diagnostic.get(0) > 0 end)
local problem = vim.diagnostic.get(0)[1]
seen.diagnostic = {
  code = problem.code,
  text = vim.api.nvim_buf_get_text(0, problem.lnum, problem.col, problem.end_lnum, problem.end_col, {})[1],
}

vim.cmd([[%s/itn/int/]])
wait("the diagnostic to clear", function() return #vim.diagnostic.get(0) == 0 end)

vim.fn.search([[\.tools \zs]])
local client = vim.lsp.get_clients({ name = "agentflow" })[1]
local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
local items = client:request_sync("textDocument/completion", params, 60000, 0).result
seen.completions = vim.tbl_map(function(item) return item.label end, items)

vim.fn.search("ount")
wait("colours", function() return #(vim.lsp.semantic_tokens.get_at_pos() or {}) > 0 end)
seen.token = vim.lsp.semantic_tokens.get_at_pos()[1].type
vim.lsp.buf.rename("total")
wait("the variable's rename", function() return line():find("total") end)

vim.fn.search("lookup_order")
vim.lsp.buf.definition()
wait("the definition", function() return vim.fn.expand("%:t") == "tools.af" end)
seen.definition = line()

wait("the server to attach", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
vim.lsp.buf.rename("find_order")
wait("the tool's rename", function() return line():find("find_order") end)
vim.cmd("silent wall")

io.stdout:write(vim.json.encode(seen))
