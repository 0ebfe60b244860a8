function [numbers, sizes, labels] = pca_conformance_batch (folder, name, data, plan, count, roles, keyword, params)
  % Call the function NAME in FOLDER on each matrix packed in DATA, asking for COUNT outputs.
  % A row of PLAN is [rows, columns, is single, k]. Everything travels in three flat values,
  % because oct2py converts each cell of a cell array slowly.
  % ROLES lists the arguments: 1 the data, 2 the count, 3 an empty matrix.
  % A row of SIZES is [problem, rows, columns, kind]; kind 0 double, 1 single, 2 complex, 3 error.
  crash_dumps_octave_core (false);
  sighup_dumps_octave_core (false);
  sigquit_dumps_octave_core (false);
  sigterm_dumps_octave_core (false);
  warning ("off", "all");
  problems = rows (plan);
  calls = numbers = sizes = labels = cell (problems, 1);
  ends = cumsum (plan(:, 1) .* plan(:, 2));
  for i = 1:problems
    X = reshape (data(ends(i) - plan(i, 1) * plan(i, 2) + 1:ends(i)), plan(i, 1:2));
    if (plan(i, 3))
      X = single (X);
    end
    k = {};
    if (plan(i, 4))
      k = [keyword, {plan(i, 4)}];
    end
    given = {{X}, k, {[]}};
    calls{i} = [given{roles}, params];
  end
  [results, failures] = call_in (char (folder), name, calls, count);
  positions = arrayfun (@num2str, (1:count)', "UniformOutput", false);
  for i = 1:problems
    try
      if (! isempty (failures{i}))
        rethrow (failures{i});
      end
      values = results{i};
      names = positions;
      if (isstruct (values{1}))
        names = fieldnames (values{1});
        values = struct2cell (values{1});
      end
      usable = cellfun ("isnumeric", values) & ! cellfun ("isempty", values);
      values = values(usable);
      heights = cellfun ("size", values, 1);
      kinds = max (cellfun ("isclass", values, "single"), 2 * ! cellfun ("isreal", values));
      found = [i + 0 * heights, heights, cellfun("numel", values) ./ heights, kinds];
      for j = 1:numel (values)
        values{j} = double (real (full (values{j}(:))));
      end
      numbers{i} = vertcat (values{:});
      sizes{i} = found;
      labels{i} = names(usable);
    catch failure
      sizes{i} = [i, 0, 0, 3];
      labels{i} = {strrep(failure.message, "\n", " ")};
    end
  end
  % A leading row keeps each value from being empty.
  numbers = vertcat (0, numbers{:});
  sizes = vertcat ([0, 0, 0, 0], sizes{:});
  labels = vertcat ({""}, labels{:});
  labels = [0, double(sprintf ("%s\n", labels{2:end}))];
end

function [results, failures] = call_in (folder, name, calls, count)
  % Files in FOLDER can replace any function, hence builtin.
  % No function file may be called before: Octave would keep it in place of the folder's own.
  home = pwd ();
  results = failures = cell (size (calls));
  blank = cell (count, 1);
  problems = numel (calls);
  unwind_protect
    builtin ("cd", folder);
    folder = builtin ("pwd");
    target = builtin ("str2func", name);
    for i = 1:problems
      try
        values = blank;
        [values{:}] = target (calls{i}{:});
        results{i} = values;
      catch failure
        failures{i} = failure;
      end
      if (! builtin ("strcmp", builtin ("pwd"), folder))
        builtin ("cd", folder);
      end
    end
  unwind_protect_cleanup
    builtin ("cd", home);
  end_unwind_protect
end
