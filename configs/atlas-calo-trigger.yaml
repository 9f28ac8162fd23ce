description: ATLAS topological clusters as in the high-level trigger
extends: atlas-calo
nodes:
  grow:
    params: {restrict_ps: false, et_cut: 0}
  split:
    params: {abs_energy: false}
  moments:
    params:
      abs_energy: false
      moments: [eng_pos, first_eta, first_phi, center_x, center_y, center_z, center_mag,
                eng_frac_em, eng_frac_max, eng_frac_core, first_eng_dens, second_eng_dens,
                significance, cell_significance, cell_sig_sampling,
                eng_bad_cells, bad_cells_corr_e, n_bad_cells, n_bad_cells_corr,
                badlarq_frac, avg_lar_q, avg_tile_q, isolation,
                delta_phi, delta_theta, delta_alpha, center_lambda,
                second_r, second_lambda, lateral, longitudinal]
