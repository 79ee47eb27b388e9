// Files as a tree. A folder's children are its files and folders, largest first.

const isFolder = (node) => "children" in node;

function folderOf(files, parent) {
  // A chain such as src/main/java, with nothing else on the way, is one folder.
  let path = folderName(files[0].path);
  for (const file of files) {
    while (!file.path.startsWith(path)) path = folderName(path.slice(0, -1));
  }
  const name = path.slice(parent?.path.length ?? 0, -1) || "All files";
  const folder = { path, name, parent, files, area: files.reduce((sum, file) => sum + file.area, 0) };

  const groups = Map.groupBy(files, (file) => file.path.slice(0, file.path.indexOf("/", path.length) + 1));
  folder.children = [...groups]
    .flatMap(([subfolder, members]) => (subfolder ? folderOf(members, folder) : members))
    .sort((a, b) => b.area - a.area);
  return folder;
}

const trailTo = (folder) => (folder ? [...trailTo(folder.parent), folder] : []);
