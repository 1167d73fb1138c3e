-- Runs the installed script twice on the track "Clip". Headless Ardour has no editor, so an import copies the clip.
AudioEngine:set_backend("None (Dummy)", "", "")
load_session(PROJECT, "project")
local selected = Session:route_by_name("Clip"):to_track():playlist():region_list()
local function nothing() end

Editing, LuaDialog = {}, { ProgressWindow = function() return { done = nothing, progress = nothing } end }
Editor = { get_selection = function() return { regions = { regionlist = function() return selected end } } end }
function Editor:do_import(files)
  local name = files:at(0):match("([^/]*)%.mid$")
  assert(os.rename(files:at(0), PROJECT .. "/" .. name .. ".mid"))
  ARDOUR.RegionFactory.clone_region(selected:table()[1], true, false)
end
function os.forkexec(...) os.execute('"' .. table.concat({ ... }, '" "') .. '" &') end
ardour = nothing
load(io.open(ACTION):read("a"))()
factory()()
factory()()  -- and now the bars are taken
Editor = nil
Session:save_state("", false, false, false, false, false)
