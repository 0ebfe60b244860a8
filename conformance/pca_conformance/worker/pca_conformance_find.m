function [file, counts] = pca_conformance_find (folder, name)
  % The FILE that NAME means in FOLDER, as bytes after a leading 0, and the COUNTS of its declared
  % outputs and inputs. Files in FOLDER can replace any function, hence builtin.
  folder = char (folder);
  home = pwd ();
  unwind_protect
    builtin ("cd", folder);
    target = builtin ("str2func", name);
    counts = [builtin("nargout", target), builtin("nargin", target)];
    file = builtin ("functions", target).file;
  unwind_protect_cleanup
    builtin ("cd", home);
  end_unwind_protect
  file = [0, double(file)];
end
